#include "targets/native/finish.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "passes/analyses.hpp"
#include "passes/builtins.hpp"
#include "passes/emit.hpp"
#include "passes/link_math.hpp"
#include "passes/optimizer.hpp"
#include "targets/native/loop_vectorizer.hpp"
#include "targets/native/wide_masks.hpp"
#include "targets/native/workarounds.hpp"

namespace vcc::targets::native {

using namespace llvm;
using passes::Builder;

namespace {

// vscalef, on as many 512-bit vectors as the operands fill.
Value* emit_scale(Builder& builder, Value* value, Value* exponent) {
  Type* type = value->getType();
  if (!type->isVectorTy())
    return builder.CreateExtractElement(
        emit_scale(builder, builder.CreateVectorSplat(1, value), builder.CreateVectorSplat(1, exponent)),
        std::uint64_t{0});
  const unsigned count = cast<FixedVectorType>(type)->getNumElements();
  const unsigned full = 512 / type->getScalarSizeInBits();
  const Intrinsic::ID id =
      full == 16 ? Intrinsic::x86_avx512_mask_scalef_ps_512 : Intrinsic::x86_avx512_mask_scalef_pd_512;
  constexpr unsigned current_rounding = 4;
  SmallVector<Value*> pieces;
  for (unsigned first = 0; first < count; first += full) {
    const unsigned used = std::min(full, count - first);
    const auto piece = [&](Value* whole) {
      return builder.CreateShuffleVector(whole, createSequentialMask(first, used, full - used));
    };
    Value* scaled = builder.CreateIntrinsic(
        id, {piece(value), piece(exponent), piece(value), Constant::getAllOnesValue(builder.getIntNTy(full)),
             builder.getInt32(current_rounding)});
    pieces.push_back(builder.CreateShuffleVector(scaled, createSequentialMask(0, used, 0)));
  }
  return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
}

void lower_scales(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (!passes::callee_name(call).starts_with(passes::scale_prefix)) continue;
    Builder builder(&call);
    call.replaceAllUsesWith(emit_scale(builder, call.getOperand(0), call.getOperand(1)));
    call.eraseFromParent();
  }
}

// instcombine writes a masked increment as `count + zext(mask)`, which is two instructions where one would do.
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

// Each load of a stencil has its own prefetch, and many of those ask for one cache line.
void merge_prefetches(Function& function) {
  std::optional<passes::Analyses> analyses;
  for (BasicBlock& block : function) {
    SmallVector<const SCEV*> fetched;
    for (Instruction& instruction : make_early_inc_range(block)) {
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::prefetch) continue;
      if (!analyses) analyses.emplace(function);
      const SCEV* address = analyses->evolution.getSCEV(call->getArgOperand(0));
      const auto is_near = [&](const SCEV* other) {
        const auto distance = analyses->evolution.computeConstantDifference(address, other);
        return distance && distance->abs().ult(lanes::cache_line);
      };
      if (any_of(fetched, is_near)) {
        instruction.eraseFromParent();
      } else {
        fetched.push_back(address);
      }
    }
  }
}

}  // namespace

void finish(Module& module, const Level& level, TargetMachine& machine) {
  passes::Optimizer optimizer(&machine);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    lower_scales(function);
    optimizer.clean_up(function);
    merge_prefetches(function);
    optimise_plain_loops(function, optimizer);
    optimizer.run(function, "instsimplify,simplifycfg<switch-to-lookup>");
    if (level.has_masks) {
      mask_increments(function);
    } else {
      widen_masks(function, level.hardware.vector_bytes);
    }
    optimizer.run(function, "adce");
    avoid_generator_faults(function);
  }
  optimizer.run(module, "globaldce,constmerge");
}

}  // namespace vcc::targets::native
