// Computes a value of a region's body outside that body, where it depends on nothing but the parameters at hand.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

class Hoister {
 public:
  // One argument for each parameter of the body, or null where there is none to give.
  Hoister(Builder& builder, llvm::ArrayRef<llvm::Value*> arguments) : builder_(builder), arguments_(arguments) {}

  // Null if the value needs a missing argument, reads memory, depends on control flow or could fault.
  llvm::Value* hoist(llvm::Value* value);

 private:
  Builder& builder_;
  llvm::SmallVector<llvm::Value*> arguments_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> hoisted_;
};

}  // namespace vcc::compiler
