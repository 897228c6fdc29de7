#include "compiler/widen/converge.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/lane_builtins.hpp"
#include "compiler/widen/walk_guesses.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral turns_mark = "vcc.turns";
constexpr std::size_t most_keys = 4;

using Keys = SmallSetVector<Value*, 4>;

auto instructions_of(const Loop& loop) {
  SmallVector<Instruction*> all;
  for (BasicBlock* block : loop.blocks()) append_range(all, make_pointer_range(*block));
  return all;
}

bool is_gathered(const Value* value, const Variances& variances) {
  const auto* load = dyn_cast<LoadInst>(value);
  return load != nullptr && variances.access(*load) == Access::Scattered && accessed_local(*load) == nullptr;
}

// The values that `value` is a pure function of, and that differ between lanes.
void add_roots(Value* value, const Variances& variances, Keys& roots) {
  SmallSetVector<Value*, 16> reached;
  reached.insert(value);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (variances.of(reached[next]).same_in_lanes()) continue;
    auto* instruction = dyn_cast<Instruction>(reached[next]);
    const bool is_formula = instruction != nullptr && is_pure(*instruction) &&
                            !isa<FCmpInst, FPToSIInst, FPToUIInst, BitCastInst>(instruction) &&
                            instruction->getNumOperands() > (isa<CallInst>(instruction) ? 1 : 0);
    is_formula ? reached.insert_range(instruction->operand_values()) : void(roots.insert(reached[next]));
  }
}

struct Turn {
  Value* shared;
  Value* is_mine;
};

Turn take_turn(Builder& builder, Value* key, LaneBuiltin choice, Value* guess = nullptr) {
  Value* number = builder.CreateFreeze(as_number(builder, key));
  Value* chosen =
      emit_lane_builtin(builder, choice, number->getType(), guess != nullptr ? Values{number, guess} : Values{number});
  return {builder.CreateBitOrPointerCast(chosen, key->getType()), builder.CreateICmpEQ(number, chosen)};
}

std::optional<Walk> as_walk(Loop& loop, const Variances& variances) {
  BasicBlock* header = loop.getHeader();
  const SmallVector<Instruction*> all = instructions_of(loop);
  Keys nodes;
  for (Instruction* load : all)
    if (is_gathered(load, variances)) add_roots(load->getOperand(0), variances, nodes);
  const auto first_effect =
      find_if(*header, [](const Instruction& instruction) { return instruction.mayHaveSideEffects(); });

  for (Instruction* pop : all) {
    AllocaInst* stack = isa<LoadInst>(pop) ? accessed_local(*pop) : nullptr;
    if (stack == nullptr ||
        none_of(all, [&](const Instruction* push) { return isa<StoreInst>(push) && accessed_local(*push) == stack; }))
      continue;
    const auto depth = find_if(header->phis(), [&](const PHINode& phi) {
      Keys roots;
      add_roots(pop->getOperand(0), variances, roots);
      return phi.getType()->isIntOrPtrTy() && roots.contains(const_cast<PHINode*>(&phi)) &&
             variances.of(phi.getIncomingValueForBlock(loop.getLoopPreheader())).same_in_lanes();
    });
    if (depth == header->phis().end()) continue;
    for (Value* key : nodes) {
      auto* node = dyn_cast<Instruction>(key);
      if (node == nullptr || node == &*depth || node->getParent() != header || !node->getType()->isIntOrPtrTy())
        continue;
      if (isa<PHINode>(node) ? depends_on(node, pop)
                             : node == pop && (first_effect == header->end() || node->comesBefore(&*first_effect)))
        return Walk{&loop, stack, &*depth, node};
    }
  }
  return std::nullopt;
}

// A lane that has to wait goes round with all that it carries unchanged.
void converge_walk(const Walk& walk) {
  const WalkGuesses guesses(walk);
  BasicBlock* header = walk.loop->getHeader();
  BasicBlock* latch = walk.loop->getLoopLatch();
  MDNode* id = walk.loop->getLoopID();
  BasicBlock* again = BasicBlock::Create(header->getContext(), "again", header->getParent());
  latch->getTerminator()->replaceSuccessorWith(header, again);
  latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  Builder builder(again);
  for (PHINode& phi : header->phis()) {
    PHINode* next = builder.CreatePHI(phi.getType(), 3);
    next->addIncoming(phi.removeIncomingValue(latch, false), latch);
    phi.addIncoming(next, again);
  }
  builder.CreateBr(header)->setMetadata(LLVMContext::MD_loop, id);

  Instruction* place = &*header->getFirstNonPHIIt();
  for (const auto& [key, choice] :
       {std::pair<Instruction*, LaneBuiltin>{walk.depth, LaneBuiltin::Greatest}, {walk.node, LaneBuiltin::FirstLane}}) {
    if (!isa<PHINode>(key)) place = key->getNextNode();
    BasicBlock* before = place->getParent();
    BasicBlock* rest = before->splitBasicBlock(place);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    const Turn turn = take_turn(builder, key, choice, guesses.guess(builder, *key));
    builder.CreateCondBr(turn.is_mine, rest, again);
    DominatorTree dominators(*header->getParent());
    replaceDominatedUsesWith(key, turn.shared, dominators, BasicBlockEdge(before, rest));
    for (const auto& [next, phi] : zip(again->phis(), header->phis())) next.addIncoming(&phi, before);
  }
}

// The looked-up start of a loop whose counter gathers, or null.
Value* looked_up_start(const Loop& loop, const Variances& variances) {
  for (PHINode& counter : loop.getHeader()->phis()) {
    Keys roots;
    add_roots(counter.getIncomingValueForBlock(loop.getLoopPreheader()), variances, roots);
    const bool gathers = any_of(instructions_of(loop), [&](Instruction* load) {
      Keys own;
      if (is_gathered(load, variances)) add_roots(load->getOperand(0), variances, own);
      return own.size() == 1 && own.front() == &counter;
    });
    if (gathers && roots.size() == 1 && is_gathered(roots.front(), variances)) return roots.front();
  }
  return nullptr;
}

// What `value` follows from, outside `outer`.
Keys keys_of(Value* value, const Loop& outer, const Variances& variances) {
  Keys reached;
  reached.insert(value);
  Keys keys;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    auto* instruction = dyn_cast<Instruction>(reached[next]);
    if (instruction == nullptr || !outer.contains(instruction)) {
      if (!isa<BasicBlock>(reached[next])) add_roots(reached[next], variances, keys);
    } else if (!variances.of(instruction).same_in_lanes()) {
      reached.insert_range(instruction->operand_values());
    }
  }
  return keys;
}

// Empty unless the keys are data, and most of the loop's work would still differ between the lanes that share them.
Keys keys_of_ranges(const Loop& outer, const Variances& variances) {
  for (const Loop* inner : outer.getLoopsInPreorder()) {
    Value* start = looked_up_start(*inner, variances);
    if (start == nullptr) continue;
    Keys keys = keys_of(start, outer, variances);
    if (const auto* exit = dyn_cast<BranchInst>(inner->getLoopLatch()->getTerminator());
        exit != nullptr && exit->isConditional())
      keys.insert_range(keys_of(exit->getCondition(), outer, variances));
    if (keys.size() > most_keys ||
        !all_of(keys, [&](const Value* key) { return variances.of(key).varying && key->getType()->isIntegerTy(); }))
      continue;
    const SmallVector<Instruction*> all = instructions_of(*inner);
    const auto own_work = count_if(all, [&](Instruction* instruction) {
      return any_of(keys_of(instruction, outer, variances), [&](Value* root) { return !keys.contains(root); });
    });
    if (own_work >= 3 * count_if(all, [&](const Instruction* load) { return is_gathered(load, variances); }))
      return keys;
  }
  return {};
}

// Computes again, from the shared keys, each value from outside the loop that follows from the keys alone.
void share_within(const Loop& loop, ValueToValueMapTy& shared, const Keys& keys, const Variances& variances,
                  Builder& builder) {
  const std::function<Value*(Value*)> share = [&](Value* value) -> Value* {
    if (shared.count(value) != 0) return shared[value];
    if (variances.of(value).same_in_lanes()) return value;
    Instruction* copy = cast<Instruction>(value)->clone();
    for (Use& operand : copy->operands()) operand.set(share(operand));
    return shared[value] = builder.Insert(copy);
  };
  for (Instruction* instruction : instructions_of(loop)) {
    for (Use& operand : instruction->operands()) {
      if (!loop.isLoopInvariant(operand)) continue;
      Keys roots;
      add_roots(operand, variances, roots);
      if (all_of(roots, [&](Value* root) { return keys.contains(root); })) operand.set(share(operand));
    }
  }
}

void converge_ranges(Loop& loop, const Keys& keys, const Variances& variances) {
  BasicBlock* before = loop.getLoopPreheader();
  BasicBlock* exit = loop.getUniqueExitBlock();
  BasicBlock* turn = before->splitBasicBlock(before->getTerminator(), "turn");
  BasicBlock* mine = turn->splitBasicBlock(turn->getTerminator(), "mine");
  BasicBlock* after = exit->splitBasicBlock(exit->getFirstNonPHIIt());
  BasicBlock* next = exit->splitBasicBlock(exit->getTerminator(), "next");

  Builder builder(turn->getTerminator());
  ValueToValueMapTy shared;
  Value* is_mine = builder.getTrue();
  for (Value* key : keys) {
    const Turn taken = take_turn(builder, key, LaneBuiltin::FirstLane);
    shared[key] = taken.shared;
    is_mine = builder.CreateAnd(taken.is_mine, is_mine);
  }
  ReplaceInstWithInst(turn->getTerminator(), BranchInst::Create(mine, next, is_mine));
  builder.SetInsertPoint(mine->getTerminator());
  share_within(loop, shared, keys, variances, builder);

  builder.SetInsertPoint(next->getTerminator());
  for (PHINode& result : exit->phis()) {
    PHINode* kept = builder.CreatePHI(result.getType(), 2);
    result.replaceAllUsesWith(kept);
    kept->addIncoming(&result, exit);
    kept->addIncoming(Constant::getNullValue(result.getType()), turn);
  }
  ReplaceInstWithInst(next->getTerminator(), BranchInst::Create(after, turn, is_mine));
  MDNode* mark = MDNode::get(turn->getContext(), MDString::get(turn->getContext(), turns_mark));
  next->getTerminator()->setMetadata(LLVMContext::MD_loop,
                                     makePostTransformationMetadata(turn->getContext(), nullptr, {}, mark));
}

bool converge_one_loop(Function& prepared, const Grid& grid, SmallPtrSetImpl<const BasicBlock*>& done) {
  const Variances variances(prepared, grid);
  for (Loop* loop : variances.flow().loops().getLoopsInPreorder()) {
    if (any_of(loop->blocks(), [&](const BasicBlock* block) { return done.contains(block); })) continue;
    if (const std::optional<Walk> walk = as_walk(*loop, variances)) {
      done.insert_range(loop->blocks());
      converge_walk(*walk);
      return true;
    }
    if (const Keys keys = loop->getUniqueExitBlock() != nullptr ? keys_of_ranges(*loop, variances) : Keys();
        !keys.empty()) {
      done.insert_range(loop->blocks());
      converge_ranges(*loop, keys, variances);
      return true;
    }
  }
  return false;
}

}  // namespace

bool converge_lanes(Function& prepared, const Grid& grid, Optimizer& optimizer) {
  SmallPtrSet<const BasicBlock*, 16> done;
  while (converge_one_loop(prepared, grid, done)) optimizer.run(prepared, "instsimplify,loop-simplify,lcssa");
  return !done.empty();
}

bool takes_turns(const Loop& loop) { return findOptionMDForLoop(&loop, turns_mark) != nullptr; }

}  // namespace vcc::compiler
