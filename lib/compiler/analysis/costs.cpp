#include "compiler/analysis/costs.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

double cost_of_call(const CallInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::not_intrinsic:
      if (callee_name(call) == allocate_name) return cost::allocation;
      if (call.isConvergent()) return cost::lane_choice;
      return call.hasFnAttr(Attribute::Speculatable) || callee_name(call) == fail_if_name ? cost::simple : cost::call;
    case Intrinsic::sqrt: return cost::real_division;
    case Intrinsic::fabs:
    case Intrinsic::copysign:
    case Intrinsic::fma:
    case Intrinsic::fmuladd:
    case Intrinsic::minnum:
    case Intrinsic::maxnum:
    case Intrinsic::floor:
    case Intrinsic::ceil:
    case Intrinsic::trunc:
    case Intrinsic::rint:
    case Intrinsic::nearbyint:
    case Intrinsic::roundeven: return cost::simple;
    default: return call.getType()->isFloatingPointTy() ? cost::call : cost::simple;
  }
}

}  // namespace

double cost_of(const Instruction& instruction) {
  if (isa<PHINode, GetElementPtrInst, AllocaInst, LifetimeIntrinsic, BitCastInst, FreezeInst>(instruction)) return 0;
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1)) ? cost::division_by_constant : cost::division;
  if (instruction.getOpcode() == Instruction::FDiv) return cost::real_division;
  if (instruction.isAtomic())
    return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? cost::private_atomic : cost::atomic;
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr ? cost_of_call(*call) : cost::simple;
}

}  // namespace vcc::compiler
