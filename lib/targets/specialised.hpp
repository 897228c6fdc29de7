// A kernel, simplified under some preconditions. Each variant starts from one.
#pragma once

#include <llvm/IR/Module.h>

#include "edf/artifact.hpp"
#include "passes/optimizer.hpp"

namespace vcc::targets {

struct Specialised {
  Specialised(const edf::Entry& entry, std::vector<edf::Pin> pinned, bool is_disjoint, llvm::LLVMContext& context,
              passes::Optimizer& optimizer);

  std::unique_ptr<llvm::Module> module;
  std::vector<edf::Pin> pins;
  bool disjoint;
  std::uint64_t fingerprint;
};

std::string variant_symbol(const edf::Entry& entry, const std::string& variant);

}  // namespace vcc::targets
