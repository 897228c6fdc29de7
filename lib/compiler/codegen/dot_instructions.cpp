#include "compiler/codegen/dot_instructions.hpp"

#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsHexagon.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "compiler/ir/lane_builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Intrinsic::ID dot_instruction(DotKind kind, const edf::Machine& machine) {
  const bool is_signed = kind == DotKind::SignedBytes;
  if (machine.architecture == edf::Architecture::AArch64)
    return is_signed ? Intrinsic::aarch64_neon_sdot : Intrinsic::aarch64_neon_udot;
  if (machine.architecture == edf::Architecture::Hexagon) {
    if (kind == DotKind::UnsignedBytes) return Intrinsic::hexagon_V6_vrmpyubv_acc_128B;
    return is_signed ? Intrinsic::hexagon_V6_vrmpybv_acc_128B : Intrinsic::hexagon_V6_vrmpybusv_acc_128B;
  }
  if (kind != DotKind::SignedPairs) return Intrinsic::x86_avx512_vpdpbusd_512;
  if (machine.vector_bytes == 16) return Intrinsic::x86_sse2_pmadd_wd;
  return machine.vector_bytes == 32 ? Intrinsic::x86_avx2_pmadd_wd : Intrinsic::x86_avx512_pmaddw_d_512;
}

Value* emit_dot_product(Builder& builder, CallInst& call, const edf::Machine& machine) {
  const auto kind = static_cast<DotKind>(cast<ConstantInt>(call.getArgOperand(3))->getZExtValue());
  Value* sums = call.getArgOperand(0);
  Values operands{call.getArgOperand(1), call.getArgOperand(2)};
  // The instructions take the unsigned operand first.
  if (kind == DotKind::SignedByUnsignedBytes) std::swap(operands.front(), operands.back());
  Type* fields = FixedVectorType::get(builder.getInt8Ty(), machine.vector_bytes);
  if (kind == DotKind::SignedPairs) fields = FixedVectorType::get(builder.getInt16Ty(), machine.vector_bytes / 2);
  if (machine.architecture == edf::Architecture::Hexagon) fields = sums->getType();
  for (Value*& operand : operands) operand = builder.CreateBitCast(operand, fields);

  if (kind != DotKind::SignedPairs) operands.insert(operands.begin(), sums);
  Value* result = builder.CreateIntrinsic(sums->getType(), dot_instruction(kind, machine), operands);
  return kind == DotKind::SignedPairs ? builder.CreateAdd(sums, result) : result;
}

}  // namespace

void lower_dot_products(Function& function, const edf::Machine& machine) {
  replace_instructions(function, [&](Builder& builder, Instruction& call) {
    return lane_builtin(call) == LaneBuiltin::Dot ? emit_dot_product(builder, cast<CallInst>(call), machine) : nullptr;
  });
}

}  // namespace vcc::compiler
