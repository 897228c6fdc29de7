// Gathers what a kernel reaches from all the files of a build into one module.
#pragma once

#include <memory>
#include <set>
#include <span>

#include "frontend/unit.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace vcc::build {

struct LinkedKernel {
  std::unique_ptr<llvm::Module> module;
  std::map<std::string, std::string> sources;  // of every file that gave it a definition
};

class Linker {
 public:
  // `units` must outlive it.
  explicit Linker(std::span<const frontend::Unit> units);

  // Throws Refused if a function or constant that it reaches has two different definitions.
  LinkedKernel link(const frontend::Unit& unit, const frontend::Kernel& kernel, llvm::LLVMContext& context) const;

  struct Defined {
    const frontend::Unit& unit;
    std::string_view symbol;
  };

  // Whether two definitions do the same.
  bool agree(const Defined& first, const Defined& second) const;

 private:
  LinkedKernel gather(const Defined& root, llvm::LLVMContext& context) const;
  std::uint64_t flattened_fingerprint(const Defined& definition) const;

  std::map<std::string_view, std::vector<const frontend::Unit*>> definers_;
};

}  // namespace vcc::build
