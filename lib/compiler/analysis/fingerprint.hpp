// Tells whether two definitions, perhaps from different files, do the same thing. Names of types, of values and of
// file-local symbols do not count, and the content of a file-local symbol does.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace llvm {
class Constant;
class Function;
class GlobalValue;
class Type;
}  // namespace llvm

namespace vcc::compiler {

// Remembers what it has seen, so the module must not change while it lives.
class Fingerprinter {
 public:
  std::uint64_t definition(const llvm::GlobalValue& global);

 private:
  std::uint64_t of(const llvm::Type* type);
  std::uint64_t of(const llvm::Constant& constant);
  std::uint64_t body(const llvm::Function& function);

  llvm::DenseMap<const llvm::GlobalValue*, std::uint64_t> known_;
};

}  // namespace vcc::compiler
