#include "compiler/codegen/merge_prefetches.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/affine.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

using namespace llvm;

void merge_prefetches(Function& function) {
  const LoopInfo no_loops;
  Addresses addresses(no_loops);
  for (BasicBlock& block : function) {
    SmallVector<const Value*> fetched;
    for (Instruction& instruction : make_early_inc_range(block)) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::prefetch) continue;
      const Value* address = call->getArgOperand(0);
      const auto is_near = [&](const Value* other) {
        const auto distance = addresses.distance(other, address);
        return distance && AbsoluteValue(*distance) < edf::cache_line;
      };
      if (any_of(fetched, is_near)) {
        instruction.eraseFromParent();
      } else {
        fetched.push_back(address);
      }
    }
  }
}

}  // namespace vcc::compiler
