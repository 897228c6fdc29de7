#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/codegen/spirv/legalise.hpp"
#include "compiler/gpu/expand.hpp"
#include "compiler/gpu/intrinsics.hpp"

namespace vcc::compiler::spirv {

using namespace llvm;

namespace {

// Gives the value of one call, with plain operations and the simpler intrinsics.
class Expander {
 public:
  explicit Expander(IntrinsicInst& call)
      : call_(call),
        builder_(&call),
        first_(call.arg_size() > 0 ? call.getArgOperand(0) : nullptr),
        second_(call.arg_size() > 1 ? call.getArgOperand(1) : nullptr),
        type_(first_ != nullptr ? first_->getType() : nullptr),
        bits_(first_ != nullptr ? type_->getScalarSizeInBits() : 0) {}

  // Null if the call can stay.
  Value* expand() {
    if (const auto id = gpu::id_read_by(call_.getIntrinsicID())) return read_id(id->first, id->second);
    if (auto* choice = dyn_cast<MinMaxIntrinsic>(&call_))
      return builder_.CreateSelect(builder_.CreateICmp(choice->getPredicate(), first_, second_), first_, second_);
    if (auto* order = dyn_cast<CmpIntrinsic>(&call_)) return three_ways(*order);
    if (auto* arithmetic = dyn_cast<BinaryOpIntrinsic>(&call_)) return guarded(*arithmetic);
    switch (call_.getIntrinsicID()) {
      case Intrinsic::nvvm_barrier_cta_sync_aligned_all: return barrier();
      case Intrinsic::abs:
        return builder_.CreateSelect(builder_.CreateIsNeg(first_), builder_.CreateNeg(first_), first_);
      case Intrinsic::fshl: return funnel(true);
      case Intrinsic::fshr: return funnel(false);
      case Intrinsic::bswap: return reversed(8);
      case Intrinsic::bitreverse: return reversed(1);
      case Intrinsic::ctpop: return bits_ == 64 ? nullptr : ones(first_);
      case Intrinsic::cttz:
        return ones(builder_.CreateAnd(builder_.CreateNot(first_), builder_.CreateSub(first_, number(1))));
      case Intrinsic::ctlz: return leading_zeros();
      case Intrinsic::is_fpclass: return in_class();
      case Intrinsic::minimum: return extreme(CmpInst::FCMP_OLT);
      case Intrinsic::maximum: return extreme(CmpInst::FCMP_OGT);
      case Intrinsic::minimumnum: return builder_.CreateMinNum(first_, second_);
      case Intrinsic::maximumnum: return builder_.CreateMaxNum(first_, second_);
      case Intrinsic::fptosi_sat: return saturated(true);
      case Intrinsic::fptoui_sat: return saturated(false);
      // OpenCL's `mad` may be as inexact as it likes.
      case Intrinsic::fmuladd: return builder_.CreateFMA(first_, second_, call_.getArgOperand(2));
      case Intrinsic::nearbyint:
      case Intrinsic::roundeven: return builder_.CreateUnaryIntrinsic(Intrinsic::rint, first_);
      case Intrinsic::ptrmask: return masked();
      case Intrinsic::expect:
      case Intrinsic::canonicalize: return first_;
      case Intrinsic::fma:
      case Intrinsic::sqrt:
      case Intrinsic::fabs:
      case Intrinsic::copysign:
      case Intrinsic::floor:
      case Intrinsic::ceil:
      case Intrinsic::trunc:
      case Intrinsic::rint:
      case Intrinsic::minnum:
      case Intrinsic::maxnum: return nullptr;
      default: throw std::runtime_error("SPIR-V has nothing for " + call_.getCalledFunction()->getName().str());
    }
  }

 private:
  Value* number(std::uint64_t value) const { return ConstantInt::get(type_, value); }

  Value* call_opencl(StringRef name, Type* result, unsigned argument) {
    FunctionCallee callee = call_.getModule()->getOrInsertFunction(name, result, builder_.getInt32Ty());
    cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    cast<Function>(callee.getCallee())->setConvergent();
    CallInst* call = builder_.CreateCall(callee, builder_.getInt32(argument));
    call->setCallingConv(CallingConv::SPIR_FUNC);
    return call;
  }

  Value* read_id(gpu::Id id, unsigned axis) {
    constexpr StringLiteral names[] = {"_Z12get_local_idj", "_Z14get_local_sizej", "_Z12get_group_idj",
                                       "_Z14get_num_groupsj"};
    return builder_.CreateTrunc(call_opencl(names[static_cast<unsigned>(id)], builder_.getInt64Ty(), axis),
                                call_.getType());
  }

  Value* barrier() {
    constexpr unsigned local_and_global_memory = 3;
    return call_opencl("_Z7barrierj", builder_.getVoidTy(), local_and_global_memory);
  }

  Value* masked() {
    Value* address = builder_.CreatePtrToInt(first_, second_->getType());
    return builder_.CreatePtrAdd(first_, builder_.CreateSub(builder_.CreateAnd(address, second_), address));
  }

  Value* three_ways(const CmpIntrinsic& order) {
    Value* above = builder_.CreateZExt(builder_.CreateICmp(order.getGTPredicate(), first_, second_), call_.getType());
    return builder_.CreateSub(
        above, builder_.CreateZExt(builder_.CreateICmp(order.getLTPredicate(), first_, second_), call_.getType()));
  }

  // Arithmetic that reports an overflow, or saturates.
  Value* guarded(const BinaryOpIntrinsic& arithmetic) {
    const bool is_signed = arithmetic.isSigned();
    Type* wide = builder_.getIntNTy(2 * bits_);
    Value* left = builder_.CreateIntCast(first_, wide, is_signed);
    Value* exact =
        builder_.CreateBinOp(arithmetic.getBinaryOp(), left, builder_.CreateIntCast(second_, wide, is_signed));
    Value* result = builder_.CreateTrunc(exact, type_);
    Value* overflows = builder_.CreateICmpNE(builder_.CreateIntCast(result, wide, is_signed), exact);
    if (isa<WithOverflowInst>(arithmetic))
      return builder_.CreateInsertValue(builder_.CreateInsertValue(PoisonValue::get(call_.getType()), result, 0),
                                        overflows, 1);
    Value* least = builder_.getInt(is_signed ? APInt::getSignedMinValue(bits_) : APInt::getZero(bits_));
    Value* bound = builder_.CreateSelect(builder_.CreateIsNeg(exact), least, builder_.CreateNot(least));
    return builder_.CreateSelect(overflows, bound, result);
  }

  // The second shift is done in two steps, so that neither is by the whole width.
  Value* funnel(bool left) {
    Value* amount = isPowerOf2_32(bits_) ? builder_.CreateAnd(call_.getArgOperand(2), number(bits_ - 1))
                                         : builder_.CreateURem(call_.getArgOperand(2), number(bits_));
    Value* rest = builder_.CreateSub(number(bits_ - 1), amount);
    Value* high = left ? builder_.CreateShl(first_, amount) : builder_.CreateShl(builder_.CreateShl(first_, 1), rest);
    Value* low =
        left ? builder_.CreateLShr(builder_.CreateLShr(second_, 1), rest) : builder_.CreateLShr(second_, amount);
    return builder_.CreateOr(high, low);
  }

  Value* reversed(unsigned unit) {
    Value* result = number(0);
    for (unsigned bit = 0; bit < bits_; bit += unit) {
      Value* part = builder_.CreateAnd(builder_.CreateLShr(first_, bit), APInt::getLowBitsSet(bits_, unit));
      result = builder_.CreateOr(builder_.CreateShl(part, bits_ - unit - bit), result);
    }
    return result;
  }

  Value* ones(Value* value) {
    Value* count = builder_.getInt64(0);
    for (unsigned bit = 0; bit < bits_; bit += 64) {
      Value* word = builder_.CreateZExtOrTrunc(builder_.CreateLShr(value, bit), builder_.getInt64Ty());
      count = builder_.CreateAdd(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, word), count);
    }
    return builder_.CreateZExtOrTrunc(count, type_);
  }

  Value* leading_zeros() {
    Value* smeared = first_;
    for (unsigned distance = 1; distance < bits_; distance *= 2)
      smeared = builder_.CreateOr(smeared, builder_.CreateLShr(smeared, distance));
    return ones(builder_.CreateNot(smeared));
  }

  Value* in_class() {
    const fltSemantics& format = type_->getFltSemantics();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
    const APInt zero = APInt::getZero(bits_);
    const APInt sign = APInt::getSignMask(bits_);
    struct Range {
      FPClassTest positive;
      FPClassTest negative;
      APInt begin;
      APInt end;
    };
    const Range ranges[] = {
        {fcPosZero, fcNegZero, zero, zero + 1},       {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
        {fcPosNormal, fcNegNormal, normal, infinity}, {fcPosInf, fcNegInf, infinity, infinity + 1},
        {fcSNan, fcSNan, infinity + 1, quiet},        {fcQNan, fcQNan, quiet, sign}};
    const auto wanted = static_cast<FPClassTest>(cast<ConstantInt>(second_)->getZExtValue());
    Value* pattern = builder_.CreateBitCast(first_, builder_.getIntNTy(bits_));
    Value* result = builder_.getFalse();
    for (const Range& range : ranges) {
      for (const auto& [kind, begin] : {std::pair(range.positive, range.begin), {range.negative, range.begin | sign}}) {
        if ((wanted & kind) == fcNone) continue;
        Value* place = builder_.CreateSub(pattern, builder_.getInt(begin));
        result = builder_.CreateOr(builder_.CreateICmpULT(place, builder_.getInt(range.end - range.begin)), result);
      }
    }
    return result;
  }

  // NaN wins, and -0 is below +0.
  Value* extreme(CmpInst::Predicate better) {
    Value* is_negative = builder_.CreateIsNeg(builder_.CreateBitCast(first_, builder_.getIntNTy(bits_)));
    Value* wins_tie = better == CmpInst::FCMP_OLT ? is_negative : builder_.CreateNot(is_negative);
    Value* is_equal = builder_.CreateFCmpOEQ(first_, second_);
    Value* wins = builder_.CreateSelect(is_equal, wins_tie, builder_.CreateFCmp(better, first_, second_));
    return builder_.CreateSelect(builder_.CreateOr(builder_.CreateFCmpUNO(first_, first_), wins), first_, second_);
  }

  Value* saturated(bool is_signed) {
    const unsigned bits = call_.getType()->getIntegerBitWidth();
    const APInt least = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
    const double limit = std::ldexp(1.0, static_cast<int>(bits) - (is_signed ? 1 : 0));
    Value* result = builder_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, first_, call_.getType());
    const auto unless = [&](CmpInst::Predicate test, double bound, const APInt& value) {
      Value* holds = builder_.CreateFCmp(test, first_, ConstantFP::get(type_, bound));
      result = builder_.CreateSelect(holds, builder_.getInt(value), result);
    };
    unless(CmpInst::FCMP_OGE, limit, ~least);
    unless(CmpInst::FCMP_OLE, is_signed ? -limit : 0, least);
    unless(CmpInst::FCMP_UNO, 0, APInt::getZero(bits));
    return result;
  }

  IntrinsicInst& call_;
  Builder builder_;
  Value* first_;
  Value* second_;
  Type* type_;
  unsigned bits_;
};

}  // namespace

void legalise_intrinsics(Function& kernel) {
  for (Instruction* instruction : snapshot(kernel)) {
    auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr) continue;
    if (auto* memory = dyn_cast<MemIntrinsic>(call)) {
      gpu::expand_memory_intrinsic(*memory);
    } else if (call->getType()->isVoidTy() && call->getIntrinsicID() != Intrinsic::nvvm_barrier_cta_sync_aligned_all) {
      // The others that give nothing are hints, and traps, after which nothing is promised.
      call->eraseFromParent();
    } else if (Value* result = Expander(*call).expand()) {
      call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

}  // namespace vcc::compiler::spirv
