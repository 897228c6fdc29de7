#include "compiler/transform/collapse_nests.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/effects.hpp"
#include "compiler/ir/hoist.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/transform/specialise.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// A loop this short, as over a pixel's channels, is better unrolled in each lane than made the innermost index.
constexpr std::int64_t longest_unrolled = 16;

bool is_perfect_nest(const Region& outer, const Region& inner) {
  if (outer.is_reduction() || inner.is_reduction() || outer.traits().rank + inner.traits().rank > region_axes ||
      outer.body().size() != 1 || !isa<ReturnInst>(inner.call().getNextNode()))
    return false;
  if (const auto* count = dyn_cast<ConstantInt>(inner.count(region_axes - 1));
      count != nullptr && count->getSExtValue() <= longest_unrolled)
    return false;
  return all_of(make_range(outer.body().front().begin(), inner.call().getIterator()), [&](Instruction& instruction) {
    if (isa<AllocaInst>(instruction) || instruction.mayHaveSideEffects()) return false;
    return !instruction.mayReadFromMemory() || (isa<LoadInst>(instruction) && !may_change(inner.body(), instruction));
  });
}

// The counts of the whole nest, at the outer call. Nothing if an inner count varies from one iteration to the next.
std::optional<PerAxis<Value*>> counts_of(const Region& outer, const Region& inner) {
  Builder builder(&outer.call());
  SmallVector<Value*> arguments(Region::first_body_capture, nullptr);
  arguments.append(outer.captures());
  Hoister hoister(builder, arguments);
  PerAxis<Value*> counts{};
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    counts[axis] =
        axis < inner.first_axis() ? outer.count(axis + inner.traits().rank) : hoister.hoist(inner.count(axis));
    if (counts[axis] == nullptr) return std::nullopt;
  }
  return counts;
}

// The blocks are moved, since inlining would give their alias scopes new names.
void absorb(const Region& outer, const Region& inner, const PerAxis<Value*>& counts) {
  Function& body = outer.body();
  Function& absorbed = inner.body();
  const unsigned added = inner.traits().rank;
  Value* zero = Constant::getNullValue(counts.front()->getType());
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    body.getArg(axis)->replaceAllUsesWith(axis < added ? zero : body.getArg(axis - added));
    outer.call().setArgOperand(Region::first_count + axis, counts[axis]);
  }
  for (Argument& parameter : absorbed.args()) {
    const unsigned position = parameter.getArgNo();
    parameter.replaceAllUsesWith(position < inner.first_axis() ? zero
                                 : is_capture(&parameter)      ? inner.operand_for(parameter)
                                                               : body.getArg(position));
  }
  RegionTraits traits = outer.traits();
  traits.rank += added;
  Region::describe(body, traits);

  BasicBlock* start = &absorbed.front();
  body.splice(body.end(), &absorbed);
  ReplaceInstWithInst(body.front().getTerminator(), BranchInst::Create(start));
  inner.call().eraseFromParent();
  absorbed.eraseFromParent();
  MergeBlockIntoPredecessor(start);
}

void collapse_in(Function& function, std::vector<std::string>& locations) {
  for (const Region& outer : Region::in(function)) {
    collapse_in(outer.body(), locations);
    const std::vector<Region> nested = Region::in(outer.body());
    if (nested.size() != 1 || !is_perfect_nest(outer, nested.front())) continue;
    if (const auto counts = counts_of(outer, nested.front())) {
      locations.push_back(nested.front().traits().location);
      absorb(outer, nested.front(), *counts);
    }
  }
}

}  // namespace

std::vector<std::string> collapse_nests(Function& entry, Optimizer& optimizer) {
  std::vector<std::string> locations;
  collapse_in(entry, locations);
  if (!locations.empty()) simplify_kernel(entry, optimizer);
  return locations;
}

}  // namespace vcc::compiler
