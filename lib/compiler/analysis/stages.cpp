#include "compiler/analysis/stages.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/effects.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Between the two lie only loads, allocations, and checks that may fail the launch.
std::optional<Region> region_before(const Region& region) {
  for (Instruction* at = &region.call();;) {
    if (at->getPrevNode() != nullptr) {
      at = at->getPrevNode();
      if (callee_name(*at) == region_name) return Region(cast<CallInst>(at));
      if (at->mayHaveSideEffects() && callee_name(*at) != allocate_name) return std::nullopt;
      continue;
    }
    BasicBlock* block = at->getParent();
    BasicBlock* from = block->getSinglePredecessor();
    const auto goes_on = [&](const BasicBlock* next) {
      return next != block &&
             (!isa<UnreachableInst>(next->getTerminator()) || any_of(*next, [](const Instruction& step) {
               return step.mayHaveSideEffects() && callee_name(step) != fail_name && callee_name(step) != release_name;
             }));
    };
    if (from == nullptr || any_of(successors(from), goes_on)) return std::nullopt;
    at = from->getTerminator();
  }
}

// Schedules follow the order of the function's blocks.
bool is_listed_before(const Region& first, const Region& second) {
  const SmallVector<CallInst*> calls = calls_to(*first.call().getFunction(), region_name);
  return find(calls, &first.call()) + 1 == find(calls, &second.call());
}

// Whether the pointer is only stepped, or chosen, on its way to what `is_allowed`.
bool only_reaches(Value& pointer, bool through_choices, function_ref<bool(const Use&)> is_allowed) {
  SmallSetVector<Value*, 16> derived;
  derived.insert(&pointer);
  for (std::size_t next = 0; next < derived.size(); ++next) {
    for (const Use& use : derived[next]->uses()) {
      User* user = use.getUser();
      if (isa<GetElementPtrInst>(user) || (through_choices && isa<PHINode, SelectInst>(user))) {
        derived.insert(user);
      } else if (!is_allowed(use)) {
        return false;
      }
    }
  }
  return true;
}

const Value* object_outside(const Value* object, const Region& region) {
  return is_capture(object) ? getUnderlyingObject(region.operand_for(*cast<Argument>(object)), 0) : object;
}

bool is_plain_stage(const Region& region) {
  return !region.is_reduction() && all_of(instructions(region.body()), [](const Instruction& instruction) {
    return !instruction.mayReadOrWriteMemory() || isa<LifetimeIntrinsic>(instruction) ||
           (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile());
  });
}

class PipelineChecker {
 public:
  explicit PipelineChecker(Pipeline& pipeline) : pipeline_(pipeline), stages_(pipeline.stages) {}

  bool run() {
    pipeline_.scratch.clear();
    for (std::size_t stage = 0; stage + 1 < stages_.size(); ++stage) {
      Function& body = stages_[stage].body();
      const SmallVector<Instruction*> writes = writes_of(body);
      if (writes.empty() || !all_of(writes, [&](Instruction* store) { return add_scratch(*store, stage); }) ||
          any_of(loads_of(body), [&](const Instruction* load) { return may_change(stages_.back().body(), *load); }))
        return false;
    }
    return all_of(pipeline_.scratch, [&](const Pipeline::Scratch& tensor) {
      return is_private(tensor) && is_written_by_rows(tensor) &&
             all_of(seq(stages_.size()), [&](std::size_t stage) { return flows_forward(tensor, stage); });
    });
  }

 private:
  bool add_scratch(Instruction& store, std::size_t stage) {
    const SmallVector<Value*> objects = objects_of(written_address(store));
    const Value* object = objects.size() == 1 ? object_outside(objects.front(), stages_[stage]) : nullptr;
    if (object == nullptr || callee_name(*object) != allocate_name) return false;
    if (std::ranges::count(pipeline_.scratch, object, &Pipeline::Scratch::allocation) == 0)
      pipeline_.scratch.push_back({cast<CallInst>(const_cast<Value*>(object)), stage});
    return true;
  }

  // In a loop of the control code, a stage might read what an earlier trip wrote.
  bool is_private(const Pipeline::Scratch& tensor) const {
    Function& entry = *tensor.allocation->getFunction();
    const LoopInfo loops{DominatorTree(entry)};
    return !has_other_cycles(entry, loops) &&
           loops.getLoopFor(tensor.allocation->getParent()) == loops.getLoopFor(stages_.back().call().getParent()) &&
           only_reaches(*tensor.allocation, false, [&](const Use& use) {
             return callee_name(*use.getUser()) == release_name ||
                    any_of(stages_, [&](const Region& stage) { return &stage.call() == use.getUser(); });
           });
  }

  bool is_written_by_rows(const Pipeline::Scratch& tensor) const {
    const Region& writer = stages_[tensor.writer];
    const LoopInfo loops{DominatorTree(writer.body())};
    Addresses addresses(loops);
    SmallVector<std::optional<Polynomial>> steps;
    for (const Instruction* store : pipeline_.accesses_to(tensor, tensor.writer, writer.body()))
      steps.push_back(addresses.step(*store, *writer.body().getArg(writer.first_axis())));
    return all_equal(steps) && steps.front() && !steps.front()->mentions([](const Value* part) {
      return isa<BasicBlock>(part) || !Formulas::needs_only(part, {});
    });
  }

  bool flows_forward(const Pipeline::Scratch& tensor, std::size_t stage) const {
    const Region& region = stages_[stage];
    const auto is_tensor = [&](const Value* object) { return object_outside(object, region) == tensor.allocation; };
    return all_of(parameters_of(region.body(), Region::first_body_capture), [&](Value* parameter) {
      return !is_tensor(parameter) || only_reaches(*parameter, true, [&](const Use& use) {
        const bool is_allowed = isa<LoadInst>(use.getUser()) ? stage > tensor.writer
                                                             : isa<StoreInst>(use.getUser()) &&
                                                                   use.getOperandNo() == 1 && stage == tensor.writer;
        return is_allowed && all_of(objects_of(use.get()), is_tensor);
      });
    });
  }

  Pipeline& pipeline_;
  const std::vector<Region>& stages_;
};

// With nothing between them that touches memory, other than the kernel's arguments.
std::optional<Region> neighbour_before(const Region& region) {
  for (Instruction* at = region.call().getPrevNode(); at != nullptr; at = at->getPrevNode()) {
    if (callee_name(*at) == region_name) return Region(cast<CallInst>(at));
    if (needs_mask(*at) && !argument_slot(*at)) break;
  }
  return std::nullopt;
}

bool read_the_same(const Region& first, const Region& second) {
  SmallPtrSet<const Value*, 8> objects;
  for (const Instruction* load : loads_of(first.body())) objects.insert(kernel_object(load->getOperand(0)));
  return any_of(loads_of(second.body()), [&](const Instruction* load) {
    const Value* object = kernel_object(load->getOperand(0));
    return !isa<Constant, AllocaInst>(object) && objects.contains(object);
  });
}

std::optional<Region> possible_partner(const Region& region) {
  const std::optional<Region> before =
      region.traits().rank == 1 && has_loops(region.body()) ? neighbour_before(region) : std::nullopt;
  const bool may_suit = before && !before->is_reduction() && before->traits().rank < region_axes &&
                        !can_fail(before->body()) && read_the_same(*before, region);
  return may_suit ? before : std::nullopt;
}

// Whether trip i of the sum loads just the cell that row i of the partner always stores, which no other row then may.
bool is_of_same_row(const Region& partner, Instruction& store, const Region& region, Sum& sum,
                    const Instruction& load) {
  Function& body = partner.body();
  if (!isa<StoreInst>(store) || store.getFunction() != &body || access_size(store) != access_size(load) ||
      !PostDominatorTree(body).dominates(store.getParent(), &body.getEntryBlock()))
    return false;
  const unsigned last = region_axes - 1;
  if (partner.traits().rank == 2 && partner.count(last) != region.count(last)) return false;
  const auto outside = [](const Region& around, const Value* variable) {
    return Polynomial::variable(is_capture(variable) ? around.operand_for(*cast<Argument>(variable)) : variable);
  };
  const LoopInfo loops{DominatorTree(body)};
  const Polynomial stored = Addresses(loops).of(store.getOperand(1)).substituted([&](const Value* variable) {
    if (variable == body.getArg(partner.first_axis())) return Polynomial::variable(sum.loops().front()->position);
    return variable == body.getArg(last) ? Polynomial::variable(sum.body().getArg(last)) : outside(partner, variable);
  });
  return stored == sum.address_of(load).substituted([&](const Value* variable) { return outside(region, variable); });
}

}  // namespace

Pipeline Pipeline::ending_in(const Region& last, std::size_t most_producers) {
  Pipeline pipeline{{last}, {}};
  while (pipeline.stages.size() <= most_producers && is_plain_stage(last)) {
    const std::optional<Region> before = region_before(pipeline.stages.front());
    if (!before || !is_plain_stage(*before) || !is_listed_before(*before, pipeline.stages.front())) break;
    pipeline.stages.insert(pipeline.stages.begin(), *before);
  }
  while (!PipelineChecker(pipeline).run()) pipeline.stages.erase(pipeline.stages.begin());
  return pipeline;
}

SmallVector<Instruction*> Pipeline::accesses_to(const Scratch& tensor, std::size_t stage, Function& body) const {
  SmallVector<Instruction*> accesses;
  for (Instruction& access : instructions(body))
    if (isa<LoadInst, StoreInst>(access) &&
        any_of(objects_of(getLoadStorePointerOperand(&access)),
               [&](const Value* object) { return object_outside(object, stages[stage]) == tensor.allocation; }))
      accesses.push_back(&access);
  return accesses;
}

std::optional<Region> row_partner(const Region& region, Sum& sum) {
  const std::optional<Region> partner = possible_partner(region);
  if (!partner) return std::nullopt;
  Values formulas;
  for (const SumPart* term : sum.terms()) append_range(formulas, concat<Value* const>(term->factors, term->conditions));
  for (Instruction* write : writes_of(partner->body()))
    for (const Instruction* load : sum.risks_of(formulas))
      if (isa<LoadInst>(load) && !are_apart(*write, *load) && !is_of_same_row(*partner, *write, region, sum, *load))
        return std::nullopt;
  return partner;
}

std::size_t count_fusions(Function& entry) {
  std::size_t count = 0;
  for (const Region& region : Region::in(entry)) {
    count += Pipeline::ending_in(region, most_fused).stages.size();
    if (const std::optional<Region> partner = possible_partner(region))
      count += static_cast<std::size_t>(count_if(
          loads_of(region.body()), [&](const Instruction* load) { return !may_change(partner->body(), *load); }));
  }
  return count;
}

}  // namespace vcc::compiler
