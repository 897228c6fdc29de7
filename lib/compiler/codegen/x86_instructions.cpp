#include "compiler/codegen/x86_instructions.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Applies an instruction to as many 512-bit vectors as the operands fill. `emit` also gets a mask of all lanes.
Value* in_whole_vectors(Builder& builder, ArrayRef<Value*> operands,
                        function_ref<Value*(ArrayRef<Value*>, Value* mask)> emit) {
  Type* type = operands.front()->getType();
  if (!type->isVectorTy()) {
    const Values vectors(map_range(operands, [&](Value* operand) { return builder.CreateVectorSplat(1, operand); }));
    return builder.CreateExtractElement(in_whole_vectors(builder, vectors, emit), std::uint64_t{0});
  }
  const unsigned count = cast<FixedVectorType>(type)->getNumElements();
  const unsigned full = 512 / type->getScalarSizeInBits();
  Values results;
  for (unsigned first = 0; first < count; first += full) {
    const unsigned used = std::min(full, count - first);
    const Values pieces(map_range(operands, [&](Value* whole) {
      return builder.CreateShuffleVector(whole, createSequentialMask(first, used, full - used));
    }));
    results.push_back(builder.CreateShuffleVector(emit(pieces, Constant::getAllOnesValue(builder.getIntNTy(full))),
                                                  createSequentialMask(0, used, 0)));
  }
  return results.size() == 1 ? results.front() : concatenateVectors(builder, results);
}

Value* emit_math_instruction(Builder& builder, Instruction& call) {
  if (callee_name(call).starts_with(inverse_root_name))
    return in_whole_vectors(builder, call.getOperand(0), [&](ArrayRef<Value*> x, Value* mask) {
      return builder.CreateIntrinsic(Intrinsic::x86_avx512_rsqrt14_ps_512, {x[0], x[0], mask});
    });
  if (!callee_name(call).starts_with(scale_prefix)) return nullptr;
  constexpr unsigned current_rounding = 4;
  const Intrinsic::ID id = call.getType()->getScalarType()->isFloatTy() ? Intrinsic::x86_avx512_mask_scalef_ps_512
                                                                        : Intrinsic::x86_avx512_mask_scalef_pd_512;
  return in_whole_vectors(builder, {call.getOperand(0), call.getOperand(1)}, [&](ArrayRef<Value*> x, Value* mask) {
    return builder.CreateIntrinsic(id, {x[0], x[1], x[0], mask, builder.getInt32(current_rounding)});
  });
}

}  // namespace

void lower_math_instructions(Function& function) { replace_instructions(function, emit_math_instruction); }

void mask_increments(Function& function) {
  using namespace PatternMatch;
  for (Instruction& sum : make_early_inc_range(instructions(function))) {
    Value* count = nullptr;
    Value* mask = nullptr;
    if (!sum.getType()->isVectorTy() || !match(&sum, m_c_Add(m_Value(count), m_ZExt(m_Value(mask)))) ||
        !mask->getType()->isIntOrIntVectorTy(1))
      continue;
    Builder builder(&sum);
    sum.replaceAllUsesWith(
        builder.CreateSelect(mask, builder.CreateAdd(count, ConstantInt::get(sum.getType(), 1)), count));
  }
}

}  // namespace vcc::compiler
