#include "compiler/transform/totals.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Null where the starting value can be folded in any number of times, and so serves as the identity.
Constant* neutral_value(const Reduction& reduction) {
  const bool is_idempotent = reduction.kind != Reduction::Operation || reduction.operation == Instruction::And ||
                             reduction.operation == Instruction::Or;
  return is_idempotent ? nullptr
                       : ConstantExpr::getBinOpIdentity(reduction.operation, reduction.phi->getType(), false,
                                                        reduction.steps.empty() ||
                                                            !isa<FPMathOperator>(reduction.steps.front()) ||
                                                            reduction.steps.front()->hasNoSignedZeros());
}

}  // namespace

Totals::Totals(ArrayRef<Reduction> reductions, const Loop& loop)
    : before_(loop.getLoopPreheader()), latch_(loop.getLoopLatch()) {
  LLVMContext& context = before_->getContext();
  SmallVector<Type*> members;
  for (const Reduction& reduction : reductions) {
    Group& group = groups_.emplace_back(Group{&reduction, {reduction.phi}, static_cast<unsigned>(members.size())});
    group.phis.append(reduction.companions);
    // A flag takes a byte.
    for (const PHINode* phi : group.phis)
      members.push_back(phi->getType()->isIntegerTy(1) ? Type::getInt8Ty(context) : phi->getType());
    if (reduction.is_ranked) members.push_back(Type::getInt64Ty(context));
  }
  type_ = StructType::get(context, members);
}

RegionTraits Totals::traits() const {
  if (groups_.empty()) return {};
  const Reduction& first = *groups_.front().reduction;
  const bool is_sum = groups_.size() == 1 && first.kind == Reduction::Operation &&
                      (first.operation == Instruction::Add || first.operation == Instruction::FAdd);
  const DataLayout& layout = before_->getDataLayout();
  return {is_sum ? RegionKind::Sum : RegionKind::Custom, 1, layout.getTypeAllocSize(type_),
          layout.getABITypeAlign(type_), ""};
}

Values Totals::load(Builder& builder, Value* total, const Group& group) const {
  Values values;
  for (unsigned i = 0; i < group.phis.size() + (group.reduction->is_ranked ? 1 : 0); ++i) {
    const unsigned member = group.first_member + i;
    Value* value = builder.CreateLoad(type_->getElementType(member), builder.CreateStructGEP(type_, total, member));
    values.push_back(i < group.phis.size() ? builder.CreateTrunc(value, group.phis[i]->getType()) : value);
  }
  return values;
}

void Totals::store(Builder& builder, Value* total, const Group& group, const Values& values) const {
  for (unsigned i = 0; i < values.size(); ++i) {
    const unsigned member = group.first_member + i;
    builder.CreateStore(builder.CreateZExt(values[i], type_->getElementType(member)),
                        builder.CreateStructGEP(type_, total, member));
  }
}

Values Totals::merged(Builder& builder, const Reduction& reduction, const Values& own, const Values& other,
                      Value* start) {
  if (!reduction.is_ranked && reduction.kind == Reduction::Intrinsic)
    return {builder.CreateBinaryIntrinsic(reduction.operation, own[0], other[0])};
  if (reduction.kind == Reduction::Operation) {
    Value* result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(reduction.operation), own[0], other[0]);
    if (isa<Instruction>(result) && isa<FPMathOperator>(result) && !reduction.steps.empty())
      cast<Instruction>(result)->copyFastMathFlags(reduction.steps.front());
    return {result};
  }
  Value* wins = reduction.kind == Reduction::Assignment ? builder.CreateICmpNE(other[0], start)
                                                        : builder.CreateCmp(reduction.predicate, other[0], own[0]);
  if (reduction.is_ranked) {
    Value* ties = builder.CreateCmp(CmpInst::isFPPredicate(reduction.predicate) ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ,
                                    other[0], own[0]);
    wins = builder.CreateOr(wins, builder.CreateAnd(builder.CreateICmpSLT(other.back(), own.back()), ties));
  }
  Values result;
  for (const auto& [kept, taken] : zip_equal(own, other)) result.push_back(builder.CreateSelect(wins, taken, kept));
  return result;
}

Totals::PhiValues Totals::begin_trip(Builder& builder, Value* partial, CopyOf copy_of) const {
  PhiValues values;
  for (const Group& group : groups_)
    for (PHINode* phi : group.phis)
      values.emplace_back(phi,
                          group.reduction->is_ranked ? copy_of(start_of(phi)) : load(builder, partial, group).front());
  return values;
}

void Totals::end_trip(Builder& builder, Value* partial, Value* index, CopyOf copy_of) const {
  for (const Group& group : groups_) {
    Values values;
    for (const PHINode* phi : group.phis) values.push_back(copy_of(phi->getIncomingValueForBlock(latch_)));
    if (group.reduction->is_ranked) {
      values.push_back(index);
      values = merged(builder, *group.reduction, load(builder, partial, group), values, nullptr);
    }
    store(builder, partial, group, values);
  }
}

Function* Totals::write_merge(ArrayRef<Value*> captures) const {
  Builder builder(before_->getContext());
  SmallVector<Type*> parameters(Region::first_merge_capture, builder.getPtrTy());
  append_range(parameters, types_of(captures));
  Function* merge = start_function(builder, *before_->getModule(), "merge", builder.getVoidTy(), parameters);
  for (const Group& group : groups_) {
    Value* start = start_of(group.phis.front());
    if (const auto* capture = find(captures, start); capture != captures.end())
      start = merge->getArg(Region::first_merge_capture + static_cast<unsigned>(capture - captures.begin()));
    const Values own = load(builder, merge->getArg(0), group);
    const Values other = load(builder, merge->getArg(1), group);
    store(builder, merge->getArg(0), group, merged(builder, *group.reduction, own, other, start));
  }
  builder.CreateRetVoid();
  return merge;
}

Value* Totals::open(Builder& builder) const {
  AllocaInst* total = emit_local(builder, type_);
  builder.CreateLifetimeStart(total);
  for (const Group& group : groups_) {
    Values identity;
    for (const PHINode* phi : group.phis) {
      Constant* neutral = neutral_value(*group.reduction);
      identity.push_back(neutral != nullptr ? neutral : builder.CreateFreeze(start_of(phi)));
    }
    if (group.reduction->is_ranked) identity.push_back(builder.getInt64(-1));
    store(builder, total, group, identity);
  }
  return total;
}

Totals::PhiValues Totals::close(Builder& builder, Value* total) const {
  PhiValues results;
  for (const Group& group : groups_) {
    Values values = load(builder, total, group);
    if (neutral_value(*group.reduction) != nullptr)
      values = merged(builder, *group.reduction, {start_of(group.phis.front())}, values, nullptr);
    for (const auto& [phi, value] : zip(group.phis, values)) results.emplace_back(phi, value);
  }
  if (!groups_.empty()) builder.CreateLifetimeEnd(total);
  return results;
}

}  // namespace vcc::compiler
