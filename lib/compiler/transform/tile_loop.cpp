#include "compiler/transform/tile_loop.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Further bits of a dependence: on a load, and on what cannot be computed just anywhere or at all outside the body.
constexpr unsigned on_memory = 16;
constexpr unsigned on_guards = 32;
constexpr unsigned on_place = 64;

constexpr std::size_t most_operands = 4;

bool has_effects(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    return instruction.mayHaveSideEffects() && !isa<LifetimeIntrinsic>(instruction);
  });
}

bool is_number(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

bool runs_along_trips(Instruction& value, const BasicBlock& loop, ScalarEvolution& evolution) {
  return any_of(loop, [&](const Instruction& load) {
    if (!isa<LoadInst>(load) || !depends_on(&value, &load)) return false;
    const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(load.getOperand(0)));
    const auto* step = walk != nullptr ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
    return step != nullptr && step->getAPInt() == access_size(load);
  });
}

}  // namespace

unsigned TileLoop::trace(Value* value) {
  if (const auto known = dependences_.find(value); known != dependences_.end()) return known->second;
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return 0;
  if (isa<PHINode, AllocaInst>(instruction)) return on_place;
  unsigned bits = instruction->mayReadFromMemory()            ? on_memory | on_guards
                  : isSafeToSpeculativelyExecute(instruction) ? 0
                                                              : on_guards;
  for (Value* operand : instruction->operands()) bits |= trace(operand);
  return dependences_[value] = bits;
}

// The way to the loop does nothing, and is the same for all iterations.
bool TileLoop::read_approach(BasicBlock& preheader) {
  for (BasicBlock* at = &preheader; !has_effects(*at);) {
    if (at->isEntryBlock()) return true;
    BasicBlock* from = at->getSinglePredecessor();
    const auto* branch = from != nullptr ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
    if (branch == nullptr || (branch->isConditional() && trace(branch->getCondition()) != 0)) break;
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
      const unsigned bits = OnTrip | trace(start) | trace(counters.back().step);
      dependences_[&phi] = bits;
    } else {
      carried.push_back({&phi, start, phi.getIncomingValueForBlock(block)});
      dependences_[&phi] = OnCarried | OnRow | OnColumn | OnTrip;
      if (!is_number(phi.getType()) || (trace(start) & on_place) != 0) return false;
    }
  }
  return trace(last_trip) == 0;
}

// An operand is as large an expression as can be, so that a conversion too is done once for the whole block.
bool TileLoop::read_step(Value* value, ScalarEvolution& evolution, SmallPtrSetImpl<Value*>& seen) {
  auto* instruction = dyn_cast<Instruction>(value);
  const unsigned bits = trace(value);
  if ((bits & on_place) != 0) return false;
  if (instruction == nullptr || isa<PHINode>(instruction) || (bits & OnTrip) == 0 || !seen.insert(value).second)
    return true;
  const unsigned sides = bits & (OnRow | OnColumn);
  if ((sides == OnRow || sides == OnColumn) && (bits & on_memory) != 0 && is_number(value->getType())) {
    operands.push_back({instruction, sides == OnRow, runs_along_trips(*instruction, *block, evolution)});
    return true;
  }
  if (sides == (OnRow | OnColumn)) {
    if (instruction->mayReadFromMemory()) return false;
    ++step_size;
  }
  return all_of(instruction->operands(), [&](Value* operand) { return read_step(operand, evolution, seen); });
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
  if (loops.size() != 1 || loops.front()->getNumBlocks() != 1 || !loops.front()->isLoopSimplifyForm() ||
      loops.front()->getExitBlock() == nullptr)
    return std::nullopt;
  Loop& loop = *loops.front();
  TileLoop found;
  found.block = loop.getHeader();
  found.dependences_ = {{body.getArg(1), OnRow}, {body.getArg(2), OnColumn}};
  if (has_effects(*found.block) || !isa<BranchInst>(found.block->getTerminator()) ||
      !found.read_approach(*loop.getLoopPreheader()) || !found.read_phis(loop, analyses.evolution))
    return std::nullopt;

  SmallPtrSet<Value*, 16> seen;
  for (const Carried& carried : found.carried)
    if (!found.read_step(carried.next, analyses.evolution, seen)) return std::nullopt;
  for (Instruction& instruction : *found.block)
    if (instruction.isUsedOutsideOfBlock(found.block) &&
        count_if(found.carried, [&](const Carried& carried) { return carried.next == &instruction; }) == 0)
      return std::nullopt;
  const auto of_rows = static_cast<std::size_t>(std::ranges::count(found.operands, true, &Operand::is_of_row));
  if (of_rows == 0 || of_rows == found.operands.size() || found.operands.size() > most_operands) return std::nullopt;
  return found;
}

}  // namespace vcc::compiler
