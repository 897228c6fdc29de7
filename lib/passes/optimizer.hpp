// LLVM's own passes, named as `opt -passes=` names them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::passes {

class Optimizer {
 public:
  // Without a machine, the passes assume nothing of the target.
  explicit Optimizer(llvm::TargetMachine* machine = nullptr);
  ~Optimizer();

  void run(llvm::Function& function, llvm::StringRef pipeline);
  void run(llvm::Module& module, llvm::StringRef pipeline);

  // Scalar clean-up that keeps loops as loops and makes no vectors, for our passes to read.
  void simplify(llvm::Function& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws std::logic_error if one of our passes left the module malformed.
void verify(const llvm::Module& module, llvm::StringRef stage);

}  // namespace vcc::passes
