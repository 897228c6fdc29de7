#include "compiler/widen/walk_guesses.hpp"

#include "compiler/analysis/variance.hpp"
#include "compiler/ir/lane_builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_paths = 16;

// Its accesses are volatile, or LLVM would turn the branches around them back into arithmetic on the masks.
AllocaInst* shared_local(Builder& builder, Type* type) {
  AllocaInst* local = emit_local(builder, type, Align(8));
  local->setMetadata(shared_local_mark, MDNode::get(local->getContext(), {}));
  return local;
}

Type* number_type(const Value& key) {
  return key.getType()->isPointerTy() ? Type::getInt64Ty(key.getContext()) : key.getType();
}

Value* any_lane(Builder& builder, Value* value) {
  Value* number = as_number(builder, value);
  return emit_lane_builtin(builder, LaneBuiltin::AnyLane, number->getType(), number);
}

Value* recall(Builder& builder, Type* type, Value* address) {
  return builder.CreateFreeze(builder.CreateAlignedLoad(type, address, Align(1), /*isVolatile=*/true));
}
void remember(Builder& builder, Value* value, Value* address) {
  builder.CreateAlignedStore(value, address, Align(1), /*isVolatile=*/true);
}

}  // namespace

Value* as_number(Builder& builder, Value* key) { return builder.CreateBitOrPointerCast(key, number_type(*key)); }

WalkGuesses::WalkGuesses(const Walk& walk) : walk_(walk), dominators_(*walk.stack->getFunction()) {
  const Loop& loop = *walk.loop;
  Builder builder(loop.getLoopPreheader()->getTerminator());
  shadow_ = shared_local(builder, walk.stack->getAllocatedType());
  depth_ = shared_local(builder, number_type(*walk.depth));
  node_ = shared_local(builder, number_type(*walk.node));
  const auto at_start = [&](Instruction* key) {
    return any_lane(builder, cast<PHINode>(key)->getIncomingValueForBlock(loop.getLoopPreheader()));
  };
  remember(builder, at_start(walk.depth), depth_);
  if (isa<PHINode>(walk.node)) remember(builder, at_start(walk.node), node_);

  for (Instruction* push : snapshot(*loop.getHeader()->getParent())) {
    if (!isa<StoreInst>(push) || accessed_local(*push) != walk.stack ||
        push->getOperand(0)->getType() != walk.node->getType())
      continue;
    builder.SetInsertPoint(push);
    Value* cell = in_shadow(builder, *push);
    remember(builder, any_lane(builder, push->getOperand(0)), cell);
  }
  const auto next = [&](Instruction* key) {
    return isa<PHINode>(key) ? cast<PHINode>(key)->getIncomingValueForBlock(loop.getLoopLatch()) : nullptr;
  };
  unsigned budget = most_paths;
  follow(next(walk.depth), next(walk.node), *loop.getLoopLatch(), budget);
}

// Back through the phis, to the blocks that decide the keys. `node` is null where the header pops it.
void WalkGuesses::follow(Value* depth, Value* node, BasicBlock& from, unsigned& budget) const {
  const auto is_ready_before = [&](Value* key, const BasicBlock* join) {
    const auto* instruction = dyn_cast_if_present<Instruction>(key);
    return instruction == nullptr || (isa<PHINode>(key) && instruction->getParent() == join) ||
           dominators_.properlyDominates(instruction->getParent(), join);
  };
  for (Value* key : {depth, node}) {
    BasicBlock* join = isa_and_present<PHINode>(key) ? cast<PHINode>(key)->getParent() : nullptr;
    if (join == nullptr || join == walk_.loop->getHeader() || !walk_.loop->contains(join) || pred_size(join) > budget ||
        any_of(*walk_.loop, [&](const Loop* inner) { return inner->contains(join); }) ||
        !is_ready_before(depth, join) || !is_ready_before(node, join))
      continue;
    budget -= pred_size(join);
    for (BasicBlock* before : predecessors(join))
      follow(depth->DoPHITranslation(join, before), node != nullptr ? node->DoPHITranslation(join, before) : nullptr,
             *before, budget);
    return;
  }
  // Most edges that leave an inner loop change no key, and one that does is only guessed wrong.
  if (any_of(*walk_.loop, [&](const Loop* inner) { return inner->contains(&from); })) return;
  Builder builder(from.getTerminator());
  note(builder, depth, node);
}

// Of the blocks that run in a trip, the one that leaves the deepest stack wins.
void WalkGuesses::note(Builder& builder, Value* depth, Value* node) const {
  Value* own = any_lane(builder, depth);
  Value* best = recall(builder, own->getType(), depth_);
  Value* wins = builder.CreateICmpSGE(own, best);
  remember(builder, builder.CreateSelect(wins, own, best), depth_);
  if (node == nullptr) return;
  Value* guess = guess_at(builder, node);
  remember(builder, builder.CreateSelect(wins, guess, recall(builder, guess->getType(), node_)), node_);
}

Value* WalkGuesses::guess_at(Builder& builder, Value* value) const {
  auto* pop = dyn_cast<LoadInst>(value);
  return pop != nullptr && accessed_local(*pop) == walk_.stack
             ? recall(builder, number_type(*pop), in_shadow(builder, *pop))
             : any_lane(builder, value);
}

Value* WalkGuesses::in_shadow(Builder& builder, Instruction& access) const {
  Value* offset =
      any_lane(builder, builder.CreatePtrDiff(builder.getInt8Ty(), getLoadStorePointerOperand(&access), walk_.stack));
  const std::uint64_t last = *shadow_->getAllocationSize(access.getDataLayout()) - access_size(access);
  return builder.CreatePtrAdd(shadow_, builder.CreateBinaryIntrinsic(Intrinsic::umin, offset, builder.getInt64(last)));
}

Value* WalkGuesses::guess(Builder& builder, Instruction& key) const {
  if (&key == walk_.node) return isa<PHINode>(key) ? recall(builder, number_type(key), node_) : guess_at(builder, &key);
  Value* depth = recall(builder, number_type(key), depth_);
  remember(builder, builder.getInt(APInt::getSignedMinValue(depth->getType()->getIntegerBitWidth())), depth_);
  return depth;
}

}  // namespace vcc::compiler
