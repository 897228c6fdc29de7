#include "compiler/codegen/merge_prefetches.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/analyses.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

using namespace llvm;

void merge_prefetches(Function& function) {
  std::optional<Analyses> analyses;
  for (BasicBlock& block : function) {
    SmallVector<const SCEV*> fetched;
    for (Instruction& instruction : make_early_inc_range(block)) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::prefetch) continue;
      if (!analyses) analyses.emplace(function);
      const SCEV* address = analyses->evolution.getSCEV(call->getArgOperand(0));
      const auto is_near = [&](const SCEV* other) {
        const auto distance = analyses->evolution.computeConstantDifference(address, other);
        return distance && distance->abs().ult(edf::cache_line);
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
