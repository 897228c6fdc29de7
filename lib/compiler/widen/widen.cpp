#include "compiler/widen/widen.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/costs.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/widen/wide_groups.hpp"
#include "compiler/widen/wide_memory.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr Variance in_every_copy{true, 0, true, true};

// Which lanes are at some point of the function.
struct Presence {
  Value* on = nullptr;  // i1; if it is false no lane is, and the mask means nothing
  Copies mask;          // none means all
  bool never_empty = true;
};

struct Crossing {
  Presence lanes;
  SmallVector<Copies> values;  // for the target's phis

  // Holds at least the lanes that cross, and no lane that crossed before, which is all that keeping `values` needs.
  Presence superset;
};

// A value that a loop hands out, and that grows by `step` with each trip. Counting it under the mask is cheaper
// than broadcasting it from a scalar register in every trip.
struct Counter {
  PHINode* variable;
  ConstantInt* step;
  bool incremented;  // the value is the variable's next one
};

std::optional<Counter> as_counter(Value* value, const Edge& exit, const Loop& loop, const Flow& flow) {
  using namespace PatternMatch;
  if (flow.loops().getLoopFor(exit.first) != &loop || !flow.dominators().dominates(exit.first, loop.getLoopLatch()))
    return std::nullopt;
  for (PHINode& variable : loop.getHeader()->phis()) {
    Value* next = variable.getIncomingValueForBlock(loop.getLoopLatch());
    ConstantInt* step = nullptr;
    if ((value == &variable || value == next) && match(next, m_Add(m_Specific(&variable), m_ConstantInt(step))))
      return Counter{&variable, step, value == next};
  }
  return std::nullopt;
}

class Widener {
 public:
  Widener(Builder& builder, Function& scalar, const Grid& grid, const WidenOptions& options, Value* streaming)
      : builder_(builder),
        grid_(grid),
        options_(options),
        variances_(scalar, grid),
        plan_(scalar, variances_, grid.lanes, options.machine, options.extra == Extra::Mask),
        values_(builder, variances_, grid),
        memory_(builder, values_, variances_, grid, options, streaming),
        groups_(builder, values_, variances_, plan_, grid.lanes, options.machine) {}

  void run(Function& scalar, Function& wide, Value* mask) {
    for (Argument& parameter : scalar.args()) {
      const Step step = grid_.step(parameter.getArgNo());
      Value* first = wide.getArg(parameter.getArgNo());
      first->setName(parameter.getName());
      values_.define(&parameter, values_.for_copies(variances_.of(&parameter), [&](unsigned copy) {
        const std::int64_t offset = step.part * (copy % grid_.interleave) + step.row * (copy / grid_.interleave);
        if (offset == 0) return first;
        Value* distance = builder_.getInt64(static_cast<std::uint64_t>(offset));
        return first->getType()->isPointerTy() ? builder_.CreatePtrAdd(first, distance)
                                               : builder_.CreateNSWAdd(first, distance);
      }));
    }
    emit_level(nullptr, {builder_.getTrue(), mask != nullptr ? Copies(grid_.copies(), mask) : Copies()});
    builder_.CreateRetVoid();
  }

 private:
  Type* mask_type() const { return FixedVectorType::get(builder_.getInt1Ty(), grid_.lanes); }
  Copies in_copies(function_ref<Value*(unsigned)> make) const { return values_.for_copies(in_every_copy, make); }
  Value* both(Value* left, Value* right) {
    return left == builder_.getTrue() ? right : builder_.CreateLogicalAnd(left, right);
  }

  // The mask, with the condition folded in.
  Copies lanes_of(const Presence& presence) {
    return in_copies([&](unsigned copy) {
      Value* mask = presence.mask.empty() ? Constant::getAllOnesValue(mask_type()) : presence.mask[copy];
      return presence.on == builder_.getTrue()
                 ? mask
                 : builder_.CreateSelect(presence.on, mask, Constant::getNullValue(mask_type()));
    });
  }

  void require_a_lane(Presence& presence) {
    if (!presence.never_empty) presence.on = both(presence.on, values_.any(presence.mask));
    presence.never_empty = true;
  }

  // Emits `body` under the condition. It returns the places that hold its results, which get phis.
  void guard(Value* condition, function_ref<SmallVector<Value**>()> body, MDNode* weights = nullptr) {
    if (condition == builder_.getTrue()) {
      body();
      return;
    }
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* inside = new_block();
    builder_.SetInsertPoint(inside);
    const SmallVector<Value**> results = body();
    BasicBlock* last = builder_.GetInsertBlock();
    BasicBlock* after = new_block();
    builder_.CreateBr(after);
    BranchInst::Create(inside, after, condition, before)->setMetadata(LLVMContext::MD_prof, weights);

    builder_.SetInsertPoint(after);
    const SmallPtrSet<BasicBlock*, 16> guarded(
        from_range, make_pointer_range(make_range(inside->getIterator(), after->getIterator())));
    DenseMap<Value*, PHINode*> merged;
    for (Value** result : results) {
      if (!isa<Instruction>(*result) || !guarded.contains(cast<Instruction>(*result)->getParent())) continue;
      PHINode*& phi = merged[*result];
      if (phi == nullptr) {
        Type* type = (*result)->getType();
        phi = builder_.CreatePHI(type, 2);
        phi->addIncoming(*result, last);
        // What a register happens to hold may be subnormal, and some processors take 100 cycles to compute with that.
        phi->addIncoming(type->isIntOrIntVectorTy(1) || type->isFPOrFPVectorTy() ? Constant::getNullValue(type)
                                                                                 : PoisonValue::get(type),
                         before);
      }
      *result = phi;
    }
  }

  BasicBlock* new_block() const {
    return BasicBlock::Create(builder_.getContext(), "", builder_.GetInsertBlock()->getParent());
  }

  void emit_level(const Loop* loop, const Presence& at_header) {
    const FlowLevel& level = variances_.flow().level(loop);
    std::vector<Presence> presences;
    emit_node(level, at_header, presences);
    emit_nodes(level, level.nodes.size(), presences);
  }

  // From the first node that has no presence yet. A node and those that it dominates are skipped as one.
  void emit_nodes(const FlowLevel& level, std::size_t end, std::vector<Presence>& presences) {
    while (presences.size() < end) {
      const FlowNode& node = level.nodes[presences.size()];
      Presence presence = arrive(level, node, presences);
      if (node.loop == nullptr) merge_phis(node);
      const ArrayRef<FlowNode> nest = level.dominated_run(presences.size());
      if (nest.size() > 1 && should_skip_when_empty(nest)) require_a_lane(presence);
      if (nest.size() == 1 || presence.on == builder_.getTrue() || !should_skip_when_empty(nest)) {
        emit_node(level, presence, presences);
        continue;
      }
      guard_crossings(nest, presence, [&] {
        const std::size_t last = presences.size() + nest.size();
        emit_node(level, {builder_.getTrue(), presence.mask}, presences);
        emit_nodes(level, last, presences);
      });
    }
  }

  void emit_node(const FlowLevel& level, Presence presence, std::vector<Presence>& presences) {
    const FlowNode& node = level.nodes[presences.size()];
    if (node.loop != nullptr) {
      require_a_lane(presence);
      guard_crossings(node, presence, [&] { emit_loop(node, presence.mask); });
      for (const Edge& edge : node.out) crossings_.at(edge).superset = crossings_.at(edge).lanes;
    } else {
      emit_block(node, presence);
    }
    presences.push_back(presence);
  }

  // Emits these nodes under the presence's condition. All that outlives them is what crosses the edges out of them.
  void guard_crossings(ArrayRef<FlowNode> nodes, const Presence& presence, function_ref<void()> emit) {
    SmallVector<Edge> out;
    for (const FlowNode& node : nodes)
      copy_if(node.out, std::back_inserter(out), [&](const Edge& edge) {
        return none_of(nodes, [&](const FlowNode& target) { return target.block == edge.second; });
      });
    guard(
        presence.on,
        [&] {
          emit();
          SmallVector<Value**> places;
          for (const Edge& edge : out) {
            Crossing& crossing = crossings_.at(edge);
            for (Copies& copies : crossing.values) append_range(places, make_pointer_range(copies));
            for (Presence* lanes : {&crossing.lanes, &crossing.superset}) {
              append_range(places, make_pointer_range(lanes->mask));
              places.push_back(&lanes->on);
            }
          }
          return places;
        },
        weights_of(*nodes.front().block));
    for (const Edge& edge : out)
      for (Presence* lanes : {&crossings_.at(edge).lanes, &crossings_.at(edge).superset})
        lanes->on = both(presence.on, lanes->on);
  }

  static MDNode* weights_of(const BasicBlock& block) {
    return is_rare(block) ? MDBuilder(block.getContext()).createUnlikelyBranchWeights() : nullptr;
  }

  SmallVector<const Crossing*> crossings_into(const FlowNode& node) const {
    SmallVector<const Crossing*> crossings;
    for (BasicBlock* from : predecessors(node.block))
      if (node.loop == nullptr || !node.loop->contains(from)) crossings.push_back(&crossings_.at({from, node.block}));
    return crossings;
  }

  Presence arrive(const FlowLevel& level, const FlowNode& node, ArrayRef<Presence> earlier) {
    Presence presence = earlier[node.dominator];
    if (level.nodes[node.dominator].convergence == static_cast<int>(earlier.size())) return presence;
    const auto crossings = crossings_into(node);
    if (crossings.size() == 1 && node.own_mask) return crossings.front()->lanes;

    presence.on = crossings.front()->lanes.on;
    for (const Crossing* other : drop_begin(crossings)) presence.on = builder_.CreateOr(presence.on, other->lanes.on);
    if (!node.own_mask) return presence;
    presence.never_empty = false;
    presence.mask = lanes_of(crossings.front()->lanes);
    for (const Crossing* other : drop_begin(crossings))
      for (const auto& [mask, more] : zip(presence.mask, lanes_of(other->lanes))) mask = builder_.CreateOr(mask, more);
    return presence;
  }

  void merge_phis(const FlowNode& node) {
    const auto crossings = crossings_into(node);
    for (const auto& [position, phi] : enumerate(node.block->phis())) {
      Copies merged = crossings.front()->values[position];
      for (const Crossing* other : drop_begin(crossings)) {
        const Copies taken = node.joins ? lanes_of(other->lanes) : Copies(grid_.copies(), other->lanes.on);
        merged = values_.for_copies(variances_.of(&phi), [&](unsigned copy) {
          return builder_.CreateSelect(taken[copy], other->values[position][copy], merged[copy]);
        });
      }
      values_.define(&phi, merged);
    }
  }

  bool should_skip_when_empty(ArrayRef<FlowNode> nodes) const {
    double work = 0;
    for (const FlowNode& node : nodes) {
      if (node.loop != nullptr) return true;
      for (const Instruction& instruction : *node.block) {
        if (isa<PHINode>(instruction) || instruction.isTerminator() || plan_.is_unused(instruction)) continue;
        const Variance variance = variances_.of(&instruction);
        if (needs_mask(instruction) && (!variance.varying || is_per_lane(instruction))) return true;
        const AccessGroup* group = plan_.group_of(&instruction);
        if (variance.varying)
          work += group == nullptr ? cost_of(instruction) : group->leader == &instruction ? group->cost : 0;
      }
    }
    return work >= options_.least_skipped || is_rare(*nodes.front().block);
  }

  void emit_instruction(Instruction& instruction, const Copies& mask) {
    if (const AccessGroup* group = plan_.group_of(&instruction)) {
      if (group->leader == &instruction) groups_.emit(*group, mask);
    } else if (isa<LoadInst, StoreInst>(instruction) && variances_.of(&instruction).varying &&
               !is_per_lane(instruction)) {
      memory_.emit(instruction, mask);
    } else {
      values_.emit(instruction, mask);
    }
  }

  void emit_block(const FlowNode& node, Presence& presence) {
    BasicBlock& block = *node.block;
    if (should_skip_when_empty(node)) require_a_lane(presence);
    SmallVector<std::pair<Instruction*, Copies>> results;
    const auto body = make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator());
    const bool harmless = range_size(body) <= options_.most_speculated && none_of(body, needs_mask) && !is_rare(block);
    guard(
        harmless ? builder_.getTrue() : presence.on,
        [&] {
          for (Instruction& instruction : body) {
            if (plan_.is_unused(instruction)) continue;
            emit_instruction(instruction, presence.mask);
            const bool used_later =
                plan_.is_read_directly(instruction) || any_of(instruction.users(), [&](const User* user) {
                  return cast<Instruction>(user)->getParent() != &block || isa<PHINode, BranchInst>(user) ||
                         (block.getTerminator()->getNumOperands() != 0 && user == block.getTerminator()->getOperand(0));
                });
            if (used_later && !isa<AllocaInst>(instruction))
              results.emplace_back(&instruction,
                                   in_copies([&](unsigned copy) { return values_.held(&instruction, copy); }));
          }
          SmallVector<Value**> places;
          for (auto& result : results) append_range(places, make_pointer_range(result.second));
          return places;
        },
        weights_of(block));
    for (const auto& [instruction, copies] : results) values_.define(instruction, copies);
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator())) emit_branch(*branch, presence);
  }

  // Where a side needs both a uniform test and a varying one, the first belongs in the scalar condition, where it costs
  // no vector work. Gives those two, or null and the whole condition.
  std::pair<Value*, Value*> split_condition(const BranchInst& branch, unsigned side) const {
    using namespace PatternMatch;
    Value* condition = branch.getCondition();
    if (!isa<Instruction>(condition) || cast<Instruction>(condition)->getParent() != branch.getParent())
      return {nullptr, condition};
    Value* first = nullptr;
    Value* second = nullptr;
    if (side == 0 ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
                  : match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) {
      if (variances_.of(first).uniform()) return {first, second};
      if (variances_.of(second).uniform()) return {second, first};
    }
    return {nullptr, condition};
  }

  void emit_branch(BranchInst& branch, const Presence& presence) {
    Value* condition =
        branch.isConditional() && branch.getSuccessor(0) != branch.getSuccessor(1) ? branch.getCondition() : nullptr;
    // With no lane here the condition may be poison, and both sides must still agree on it.
    Value* uniform = condition != nullptr && variances_.of(condition).uniform() ? values_.held(condition, 0) : nullptr;
    if (uniform != nullptr && !presence.never_empty) uniform = builder_.CreateFreeze(uniform);

    for (unsigned side = 0; side < branch.getNumSuccessors(); ++side) {
      const auto taken = [&](Value* value) { return side == 0 ? value : builder_.CreateNot(value); };
      Crossing crossing{presence, {}, presence};
      if (uniform != nullptr) {
        crossing.lanes.on = both(presence.on, taken(uniform));
      } else if (condition != nullptr) {
        const auto [shared, varying] = split_condition(branch, side);
        if (shared != nullptr)
          crossing.lanes.on = both(presence.on, taken(builder_.CreateFreeze(values_.held(shared, 0))));
        crossing.lanes.never_empty = false;
        crossing.lanes.mask = in_copies([&](unsigned copy) {
          Value* lanes = taken(values_.vector(varying, copy));
          return presence.mask.empty() ? lanes : builder_.CreateLogicalAnd(presence.mask[copy], lanes);
        });
      }
      for (PHINode& phi : branch.getSuccessor(side)->phis()) {
        Value* incoming = phi.getIncomingValueForBlock(branch.getParent());
        const Variance variance = variances_.of(&phi);
        crossing.values.push_back(values_.for_copies(variance, [&](unsigned copy) {
          return variance.varying ? values_.vector(incoming, copy) : values_.held(incoming, copy);
        }));
      }
      crossings_[{branch.getParent(), branch.getSuccessor(side)}] = crossing;
    }
  }

  void emit_loop(const FlowNode& node, const Copies& entering_mask) {
    const bool divergent = variances_.flow().level(node.loop).divergent;
    const Crossing& entering = *crossings_into(node).front();
    const Copies all_entering = lanes_of({builder_.getTrue(), entering_mask});
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block();
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    const auto carry = [&](const Variance& variance, const Copies& initial) {
      return values_.for_copies(variance, [&](unsigned copy) {
        PHINode* phi = builder_.CreatePHI(initial[copy]->getType(), 2);
        phi->addIncoming(initial[copy], before);
        return phi;
      });
    };
    const auto carry_from_zero = [&](Type* type) {
      return carry(in_every_copy, Copies(grid_.copies(), Constant::getNullValue(type)));
    };

    SmallVector<Copies> variables;
    for (const auto& [phi, initial] : zip(node.block->phis(), entering.values))
      values_.define(&phi, variables.emplace_back(carry(variances_.of(&phi), initial)));
    // Lanes leave a divergent loop at different times, so each exit collects its lanes and their values.
    const Copies mask = divergent ? carry(in_every_copy, all_entering) : entering_mask;
    SmallVector<Crossing, 2> collected(divergent ? node.out.size() : 0);
    for (const auto& [exit, edge] : zip(collected, node.out)) {
      exit.lanes.mask = carry_from_zero(mask_type());
      for (const PHINode& phi : edge.second->phis()) {
        const auto counter = counter_for(phi, edge, *node.loop);
        if (!counter) {
          exit.values.push_back(carry_from_zero(values_.held_type(&phi)));
          continue;
        }
        Builder ahead(before->getTerminator());
        Value* start = cast<PHINode>(values_.held(counter->variable, 0))->getIncomingValue(0);
        start =
            ahead.CreateVectorSplat(grid_.lanes, counter->incremented ? start : ahead.CreateSub(start, counter->step));
        exit.values.push_back(carry(in_every_copy, Copies(grid_.copies(), start)));
      }
    }

    emit_level(node.loop, {builder_.getTrue(), mask});

    for (const auto& [exit, edge] : zip(collected, node.out)) collect(edge, *node.loop, exit);
    Crossing& again = crossings_.at({node.loop->getLoopLatch(), node.block});
    if (divergent) require_a_lane(again.lanes);
    const auto close = [&](const Copies& phis, const Copies& next) {
      for (const auto& [phi, value] : zip(phis, next))
        if (cast<PHINode>(phi)->getNumIncomingValues() == 1)
          cast<PHINode>(phi)->addIncoming(value, builder_.GetInsertBlock());
    };
    if (divergent) quiet_idle_lanes(*node.block, again.values, mask);
    for (const auto& [phis, next] : zip(variables, again.values)) close(phis, next);
    if (divergent) close(mask, again.lanes.mask);
    for (const auto& [exit, edge] : zip(collected, node.out)) {
      close(exit.lanes.mask, crossings_.at(edge).lanes.mask);
      for (const auto& [phis, next] : zip(exit.values, crossings_.at(edge).values)) close(phis, next);
    }
    BasicBlock* after = new_block();
    builder_.CreateCondBr(again.lanes.on, header, after);
    builder_.SetInsertPoint(after);
  }

  // A lane that has left goes on computing, and a value that converges would sink into the subnormals. Clearing it is
  // free with mask registers, and the mask of the trip's start keeps that off the critical path.
  void quiet_idle_lanes(BasicBlock& header, MutableArrayRef<Copies> carried, const Copies& mask) {
    if (!options_.machine.has(edf::Feature::MaskRegisters)) return;
    for (const auto& [phi, copies] : zip(header.phis(), carried)) {
      // A value that copies share has no one mask.
      const Variance own{true, 0, grid_.interleave > 1, grid_.rows > 1};
      if (!phi.getType()->isFloatingPointTy() || variances_.of(&phi) != own) continue;
      for (const auto& [value, active] : zip(copies, mask))
        value = builder_.CreateSelect(active, value, Constant::getNullValue(value->getType()));
    }
  }

  std::optional<Counter> counter_for(const PHINode& handed_out, const Edge& exit, const Loop& loop) const {
    Value* value = handed_out.getIncomingValueForBlock(exit.first);
    return variances_.of(value).uniform() ? as_counter(value, exit, loop, variances_.flow()) : std::nullopt;
  }

  // Adds to this iteration's crossing those of the iterations before.
  void collect(const Edge& exit, const Loop& loop, const Crossing& earlier) {
    Crossing& crossing = crossings_.at(exit);
    const Copies written = lanes_of(crossing.superset);
    for (const auto& [phi, now, before] : zip(exit.second->phis(), crossing.values, earlier.values)) {
      const auto counter = counter_for(phi, exit, loop);
      for (unsigned copy = 0; copy < grid_.copies(); ++copy) {
        Value* value = counter
                           ? builder_.CreateAdd(before[copy], builder_.CreateVectorSplat(grid_.lanes, counter->step))
                           : now[copy];
        now[copy] = builder_.CreateSelect(written[copy], value, before[copy]);
      }
    }
    const Copies leaving = lanes_of(crossing.lanes);
    crossing.lanes = {
        builder_.getTrue(),
        in_copies([&](unsigned copy) { return builder_.CreateOr(earlier.lanes.mask[copy], leaving[copy]); }), false};
  }

  Builder& builder_;
  const Grid& grid_;
  const WidenOptions& options_;
  Variances variances_;
  AccessPlan plan_;
  WideValues values_;
  WideMemory memory_;
  WideGroups groups_;
  std::map<Edge, Crossing> crossings_;
};

}  // namespace

Function* widen(Function& scalar, const Grid& grid, const WidenOptions& options) {
  const Extra extra = options.extra;
  Builder builder(scalar.getContext());
  SmallVector<Type*> parameters(scalar.getFunctionType()->params());
  if (extra == Extra::Mask) parameters.push_back(FixedVectorType::get(builder.getInt1Ty(), grid.lanes));
  if (extra == Extra::Streaming) parameters.push_back(builder.getInt1Ty());
  Function* wide = start_function(builder, *scalar.getParent(), "wide", builder.getVoidTy(), parameters);
  Value* last = wide->getArg(static_cast<unsigned>(parameters.size()) - 1);
  Widener(builder, scalar, grid, options, extra == Extra::Streaming ? last : nullptr)
      .run(scalar, *wide, extra == Extra::Mask ? last : nullptr);
  return wide;
}

}  // namespace vcc::compiler
