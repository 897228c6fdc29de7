// A top-level region in a module of its own. Planning tries its transformations there, so the kernel does not change.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

struct RegionCopy {
  explicit RegionCopy(const Region& original);

  std::unique_ptr<llvm::Module> module;
  Region region{nullptr};
};

}  // namespace vcc::compiler
