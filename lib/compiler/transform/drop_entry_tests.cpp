#include "compiler/transform/drop_entry_tests.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/analysis/prover.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool is_plain_region(Instruction& instruction) {
  return callee_name(instruction) == region_name && !Region(cast<CallInst>(&instruction)).is_reduction();
}

// The branch that either runs this block of regions or skips it.
BranchInst* test_before(BasicBlock& block) {
  BasicBlock* above = block.getSinglePredecessor();
  BasicBlock* below = block.getSingleSuccessor();
  auto* test = above != nullptr ? dyn_cast<BranchInst>(above->getTerminator()) : nullptr;
  if (test == nullptr || below == nullptr || test->isUnconditional() || !is_contained(successors(above), below))
    return nullptr;
  const bool can_run_anyway = all_of(drop_end(block), [](Instruction& each) {
    return is_plain_region(each) ||
           (isa<LoadInst>(each) ? argument_slot(each).has_value() : isSafeToSpeculativelyExecute(&each));
  });
  const bool joins_alike = all_of(below->phis(), [&](PHINode& phi) {
    return phi.getIncomingValueForBlock(above) == phi.getIncomingValueForBlock(&block);
  });
  return can_run_anyway && joins_alike && any_of(block, is_plain_region) ? test : nullptr;
}

// The count is computed in 64 bits that wrap, and must not come out above 0.
bool is_empty_unless(Prover& prover, Value* count, BranchInst& test, bool outcome) {
  const Exact value = prover.values().modular(count);
  Facts known = prover.facts_at(test.getParent());
  prover.add_condition(test.getCondition(), !outcome, known);
  const bool is_bare = value.value.size() == 2 && value.value.terms().begin()->second == 1;
  return ExactValues::is_moderate(value.value) && prover.establish(known, value.needs, false) &&
         prover.proves(known, -value.value) && (is_bare || prover.proves(known, value.value + (std::int64_t{1} << 62)));
}

void drop(BranchInst& test, BasicBlock& block) {
  const bool outcome = test.getSuccessor(0) == &block;
  // What the test promised of these values is not known where it fails.
  for (Instruction& instruction : block)
    if (!is_plain_region(instruction)) instruction.dropPoisonGeneratingAnnotations();
  SmallVector<Use*> unproved;
  Prover prover(*block.getParent());
  for (Instruction& instruction : block) {
    if (!is_plain_region(instruction)) continue;
    Use& count = instruction.getOperandUse(Region::first_capture - 1);
    if (!is_empty_unless(prover, count, test, outcome)) unproved.push_back(&count);
  }
  for (Use* count : unproved) {
    Builder builder(cast<Instruction>(count->getUser()));
    Value* zero = builder.getInt64(0);
    count->set(builder.CreateSelect(test.getCondition(), outcome ? count->get() : zero, outcome ? zero : count->get()));
  }
  test.setCondition(ConstantInt::getBool(test.getContext(), outcome));
}

}  // namespace

void drop_entry_tests(Function& function, Optimizer& optimizer) {
  for (const Region& region : Region::in(function)) drop_entry_tests(region.body(), optimizer);
  for (bool has_changed = !Region::in(function).empty(); std::exchange(has_changed, false);) {
    optimizer.run(function, "instsimplify,adce,simplifycfg,lcssa");
    for (BasicBlock& block : function) {
      BranchInst* test = test_before(block);
      if (test != nullptr) drop(*test, block);
      has_changed |= test != nullptr;
    }
  }
}

}  // namespace vcc::compiler
