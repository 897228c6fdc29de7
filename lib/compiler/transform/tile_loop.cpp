#include "compiler/transform/tile_loop.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_operands = 4;

bool has_effects(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    return instruction.mayHaveSideEffects() && !isa<LifetimeIntrinsic>(instruction);
  });
}

// Whether anything that `value` is computed from is `wanted`. A phi ends the search.
bool rests_on(const Value* value, function_ref<bool(const Value&)> wanted) {
  SmallSetVector<const Value*, 32> inputs;
  inputs.insert(value);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (wanted(*inputs[i])) return true;
    if (isa<Instruction>(inputs[i]) && !isa<PHINode>(inputs[i]))
      inputs.insert_range(cast<User>(inputs[i])->operand_values());
  }
  return false;
}

// Whether a block's threads can compute it once, before they know that the loop runs.
bool is_same_for_all(const Value* value) {
  return !rests_on(value, [](const Value& input) {
    if (const auto* parameter = dyn_cast<Argument>(&input))
      return parameter->getArgNo() == 1 || parameter->getArgNo() == 2;
    const auto* instruction = dyn_cast<Instruction>(&input);
    return instruction != nullptr && (isa<PHINode, AllocaInst>(instruction) || needs_mask(*instruction));
  });
}

}  // namespace

// The way to the loop does nothing, and is the same for all iterations.
bool TileLoop::read_approach(BasicBlock& preheader) {
  for (BasicBlock* at = &preheader; !has_effects(*at);) {
    if (at->isEntryBlock()) return true;
    BasicBlock* from = at->getSinglePredecessor();
    const auto* branch = from != nullptr ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
    if (branch == nullptr || (branch->isConditional() && !is_same_for_all(branch->getCondition()))) break;
    if (branch->isConditional()) guards.push_back({branch->getCondition(), branch->getSuccessor(0) == at});
    at = from;
  }
  return false;
}

bool TileLoop::read_phis(Loop& loop, ScalarEvolution& evolution) {
  BasicBlock* preheader = loop.getLoopPreheader();
  SCEVExpander expander(evolution, "");
  const auto expand = [&](const SCEV* formula) {
    return expander.expandCodeFor(formula, formula->getType(), preheader->getTerminator());
  };
  const SCEV* last = evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(last) || last->getType()->getScalarSizeInBits() > 64) return false;
  last_trip = expand(last);

  for (PHINode& phi : block->phis()) {
    Value* start = phi.getIncomingValueForBlock(preheader);
    const auto* walk =
        evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
    if (walk != nullptr && walk->isAffine()) {
      counters.push_back({&phi, start, expand(walk->getStepRecurrence(evolution))});
    } else {
      carried.push_back({&phi, start, phi.getIncomingValueForBlock(block)});
    }
  }

  const auto is_out_of_reach = [&](const Value& input) {
    return isa<AllocaInst>(input) || (isa<PHINode>(input) && cast<PHINode>(input).getParent() != block);
  };
  const auto can_replay = [&](const Value* value) { return !rests_on(value, is_out_of_reach); };
  return is_same_for_all(last_trip) &&
         all_of(counters,
                [&](const Counter& counter) { return can_replay(counter.start) && can_replay(counter.step); }) &&
         all_of(carried, [&](const Carried& value) {
           return is_plain_number(value.phi->getType()) && can_replay(value.start) && can_replay(value.next);
         });
}

bool TileLoop::read_contraction(Function& body) {
  variances_ = std::make_unique<Variances>(body, Grid{2, 1, 2, {{}, {.row = 1}, {.lane = 1}}});
  const std::vector<Contraction> found = find_contractions(*variances_);
  if (found.empty() || found.front().has_own_accesses) return false;
  operands = found.front().operands;
  step_size = found.front().step_size;
  return found.front().count_operands(true) != 0 && found.front().count_operands(false) != 0 &&
         operands.size() <= most_operands;
}

Function* ending_of(Function& body, const TileLoop& loop, Optimizer& optimizer) {
  SmallVector<Type*> parameters(body.getFunctionType()->params());
  for (const TileLoop::Carried& carried : loop.carried) parameters.push_back(carried.phi->getType());
  ValueToValueMapTy map;
  Function* ending = copy_with_parameters(body, parameters, map);
  auto* block = cast<BasicBlock>(map[loop.block]);
  for (const auto& [position, carried] : enumerate(loop.carried))
    if (auto* next = dyn_cast<Instruction>(carried.next); next != nullptr && next->getParent() == loop.block)
      map[next]->replaceUsesOutsideBlock(ending->getArg(body.arg_size() + position), block);
  auto* branch = cast<BranchInst>(block->getTerminator());
  branch->setCondition(ConstantInt::getBool(body.getContext(), branch->getSuccessor(0) != block));
  optimizer.run(*ending, "simplifycfg,adce,combine,simplifycfg");
  return ending;
}

std::optional<TileLoop> TileLoop::find(Function& body) {
  Analyses analyses(body);
  const auto loops = analyses.loops.getLoopsInPreorder();
  if (has_other_cycles(body, analyses.loops) || loops.size() != 1 || loops.front()->getNumBlocks() != 1 ||
      !loops.front()->isLoopSimplifyForm() || loops.front()->getExitBlock() == nullptr)
    return std::nullopt;
  Loop& loop = *loops.front();
  TileLoop found;
  found.block = loop.getHeader();
  if (has_effects(*found.block) || !isa<BranchInst>(found.block->getTerminator()) ||
      !found.read_approach(*loop.getLoopPreheader()) || !found.read_phis(loop, analyses.evolution) ||
      !found.read_contraction(body))
    return std::nullopt;

  // A staged operand is computed from its trip alone.
  const auto is_carried = [&](const Value& input) {
    return std::ranges::count(found.carried, &input, &Carried::phi) != 0;
  };
  if (any_of(found.operands, [&](const Operand& operand) { return rests_on(operand.value, is_carried); }))
    return std::nullopt;
  for (Instruction& instruction : *found.block)
    if (instruction.isUsedOutsideOfBlock(found.block) &&
        count_if(found.carried, [&](const Carried& carried) { return carried.next == &instruction; }) == 0)
      return std::nullopt;
  return found;
}

}  // namespace vcc::compiler
