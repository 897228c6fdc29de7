#include "compiler/codegen/lane_instructions.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/instructions.hpp"
#include "compiler/ir/lane_builtins.hpp"
#include "compiler/widen/shuffles.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

using edf::Feature;

// Elements from `first`, and zeros past the end.
Value* piece_of(Builder& builder, Value* vector, unsigned first, unsigned count) {
  SmallVector<int> picked;
  for (unsigned element = first; element < first + count; ++element)
    picked.push_back(static_cast<int>(std::min(element, length_of(vector))));
  return builder.CreateShuffleVector(vector, Constant::getNullValue(vector->getType()), picked);
}

// `emit` makes `count` elements of the result, from `first`.
Value* in_pieces(Builder& builder, unsigned lanes, unsigned count, function_ref<Value*(unsigned first)> emit) {
  Values pieces;
  for (unsigned first = 0; first < lanes; first += count) pieces.push_back(emit(first));
  return piece_of(builder, pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces), 0, lanes);
}

Value* emit_gather(Builder& builder, CallInst& call, const edf::Machine& machine) {
  Value* base = call.getArgOperand(0);
  Value* indices = call.getArgOperand(1);
  const auto scale = static_cast<unsigned>(cast<ConstantInt>(call.getArgOperand(2))->getZExtValue());
  Value* mask = call.getArgOperand(3);
  Type* word = call.getType()->getScalarType();
  if (machine.has(Feature::MaskRegisters))
    return builder.CreateMaskedGather(call.getType(), builder.CreateGEP(builder.getIntNTy(8 * scale), base, indices),
                                      Align(1), mask, Constant::getNullValue(call.getType()));

  // LLVM would not use AVX2's instruction for a processor that it does not know by name.
  const unsigned count = 256 / word->getIntegerBitWidth();
  Type* type = FixedVectorType::get(word, count);
  Value* signs = builder.CreateSExt(mask, call.getType());
  return in_pieces(builder, length_of(indices), count, [&](unsigned first) {
    return builder.CreateIntrinsic(
        count == 8 ? Intrinsic::x86_avx2_gather_d_d_256 : Intrinsic::x86_avx2_gather_d_q_256,
        {Constant::getNullValue(type), base, piece_of(builder, indices, first, count),
         piece_of(builder, signs, first, count), builder.getInt8(static_cast<std::uint8_t>(scale))});
  });
}

// From the `count` cells of the table that begin at `first`. That is a power of two.
Value* look_up(Builder& builder, Value* table, unsigned first, unsigned count, Value* indices) {
  const unsigned lanes = length_of(indices);
  const auto cells = [&](unsigned from) { return piece_of(builder, table, from, lanes); };
  if (count <= lanes)
    return builder.CreateIntrinsic(lanes == 8 ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512,
                                   {cells(first), indices});
  if (first + count / 2 >= length_of(table)) return look_up(builder, table, first, count / 2, indices);
  if (lanes == 16 && count == 32)
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                   {cells(first), indices, cells(first + lanes)});
  Value* low = look_up(builder, table, first, count / 2, indices);
  Value* high = look_up(builder, table, first + count / 2, count / 2, indices);
  return builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(indices, count / 2)), low, high);
}

Value* emit_permute(Builder& builder, Value* table, Value* indices, const edf::Machine& machine) {
  const unsigned count = machine.vector_bytes / 4;
  return in_pieces(builder, length_of(indices), count, [&](unsigned first) {
    return look_up(builder, table, 0, bit_ceil(length_of(table)), piece_of(builder, indices, first, count));
  });
}

// For each mask of 8 lanes, the positions of its active lanes, in 4 bits each.
Value* compression_orders(Module& module) {
  std::array<std::uint32_t, 256> orders{};
  for (const auto& [mask, order] : enumerate(orders))
    for (unsigned lane = 8; lane-- != 0;)
      if ((mask >> lane & 1) != 0) order = order << 4 | lane;
  Constant* cells = ConstantDataArray::get(module.getContext(), orders);
  auto* table =
      new GlobalVariable(module, cells->getType(), true, GlobalValue::PrivateLinkage, cells, "compression_orders");
  table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return table;
}

// Not llvm.experimental.vector.compress, which LLVM 22 gets wrong where it splits a vector.
Value* emit_compress(Builder& builder, Value* values, Value* mask, const edf::Machine& machine) {
  const unsigned whole = machine.vector_bytes / 4;
  if (length_of(values) != whole)
    return piece_of(
        builder,
        emit_compress(builder, piece_of(builder, values, 0, whole), piece_of(builder, mask, 0, whole), machine), 0,
        length_of(values));
  Type* type = values->getType();
  if (machine.has(Feature::MaskRegisters))
    return builder.CreateIntrinsic(type, Intrinsic::x86_avx512_mask_compress,
                                   {values, Constant::getNullValue(type), mask});
  Value* bits = builder.CreateZExt(builder.CreateBitCast(mask, builder.getInt8Ty()), builder.getInt64Ty());
  Value* order = builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateGEP(builder.getInt32Ty(), compression_orders(*builder.GetInsertBlock()->getModule()), bits));
  return emit_permute(
      builder, values,
      builder.CreateLShr(builder.CreateVectorSplat(8, order), builder.CreateShl(builder.CreateStepVector(type), 2)),
      machine);
}

}  // namespace

void lower_lane_builtins(Function& function, const edf::Machine& machine) {
  replace_instructions(function, [&](Builder& builder, Instruction& call) -> Value* {
    switch (lane_builtin(call)) {
      case LaneBuiltin::Gather: return emit_gather(builder, cast<CallInst>(call), machine);
      case LaneBuiltin::Permute: return emit_permute(builder, call.getOperand(0), call.getOperand(1), machine);
      case LaneBuiltin::Compress: return emit_compress(builder, call.getOperand(0), call.getOperand(1), machine);
      default: return nullptr;
    }
  });
}

void drop_lane_marks(Function& function) {
  replace_instructions(function, [](Builder&, Instruction& call) {
    return lane_builtin(call) == LaneBuiltin::NonNegative ? call.getOperand(0) : nullptr;
  });
}

void keep_plain_stores(Function& function, const edf::Machine& machine) {
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (store == nullptr || !store->getValueOperand()->getType()->isVectorTy() ||
        (machine.has(Feature::MaskRegisters) && accessed_local(*store) == nullptr))
      continue;
    const auto old_value = m_Load(m_Specific(store->getPointerOperand()));
    const auto as_any_type = m_CombineOr(old_value, m_BitCast(old_value));
    const auto blend = m_c_Select(as_any_type, m_Value());
    if (match(store->getValueOperand(), m_CombineOr(blend, m_BitCast(blend)))) store->setVolatile(true);
  }
}

}  // namespace vcc::compiler
