// LLVM's own passes, named as `opt -passes=` names them, except that InstCombine is `combine` (guarded_combine.hpp)
// and IndVarSimplify is `counters` (counters.hpp).
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::compiler {

class Optimizer {
 public:
  // Without a machine, the passes assume nothing of the target.
  explicit Optimizer(llvm::TargetMachine* machine = nullptr);
  ~Optimizer();

  void run(llvm::Function& function, llvm::StringRef pipeline);
  void run(llvm::Module& module, llvm::StringRef pipeline);

  // Scalar clean-up that keeps loops as loops and makes no vectors, for our passes to read.
  void simplify(llvm::Function& function);

  // For code that has been widened and inlined. Each pass is one more chance of a miscompile, so it has only those
  // without which the benchmark's kernels come out longer.
  void clean_up(llvm::Function& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws std::logic_error if one of our passes left the module malformed.
void verify(const llvm::Module& module, llvm::StringRef stage);

}  // namespace vcc::compiler
