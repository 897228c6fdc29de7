#include "compiler/analysis/dependence.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "compiler/analysis/subscripts.hpp"
#include "compiler/analysis/trip_locals.hpp"
#include "compiler/analysis/updates.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Each takes up to a millisecond.
constexpr std::size_t most_comparisons = 2000;

// Counts are worth sharing out where each task can have a copy of them all (private_tables.hpp).
constexpr std::uint64_t most_counted_cells = 4096;
constexpr std::size_t most_counted_tables = 4;

// A tensor, by the slot of its address, or else an allocation, a local or a constant. Both are empty if it is unknown.
struct Object {
  std::optional<std::size_t> slot;
  const Value* value = nullptr;

  auto operator<=>(const Object&) const = default;
  bool is_known() const { return slot || value != nullptr; }
};

void add_objects(Value* pointer, std::set<Object>& objects) {
  for (Value* base : objects_of(pointer)) {
    const auto region = isa<Argument>(base) ? region_of(*cast<Argument>(base)->getParent()) : std::nullopt;
    if (region) {
      add_objects(region->operand_for(*cast<Argument>(base)), objects);
    } else if (const std::optional<std::size_t> slot = argument_slot(*base)) {
      objects.insert({slot});
    } else if (!isa<ConstantPointerNull, UndefValue>(base)) {
      const bool is_known = isa<AllocaInst, GlobalVariable, Argument>(base) || callee_name(*base) == allocate_name;
      objects.insert({std::nullopt, is_known ? base : nullptr});
    }
  }
}

// Whether it is always where an object begins.
bool is_a_start(const Value* pointer, SmallPtrSetImpl<const Value*>& seen) {
  if (!seen.insert(pointer).second) return true;
  if (!isa<PHINode, SelectInst>(pointer))
    return argument_slot(*pointer) || isa<AllocaInst>(pointer) || callee_name(*pointer) == allocate_name;
  return all_of(drop_begin(cast<User>(pointer)->operands(), isa<SelectInst>(pointer) ? 1 : 0),
                [&](const Value* way) { return is_a_start(way, seen); });
}

struct LoopAccess {
  Instruction* instruction;
  Value* pointer;
  std::optional<std::int64_t> bytes;
  bool writes;
  std::set<Object> objects = {};

  Value* base() const { return getUnderlyingObject(pointer, 0); }
};

std::string describe(const LoopAccess& access) {
  const std::string location = location_text(*access.instruction);
  return cat(location.empty() ? "a " : "the ", access.writes ? "write" : "read", location.empty() ? "" : " at ",
             location);
}

class Examiner {
 public:
  Examiner(const Loop& loop, Prover& prover, bool disjoint_tensors, const Remedies& remedies, Independence& result)
      : loop_(loop),
        prover_(prover),
        values_(prover.values()),
        disjoint_tensors_(disjoint_tensors),
        remedies_(remedies),
        result_(result) {
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) collect(instruction);
  }

  void run() {
    drop_locals();
    for (const LoopAccess& access : accesses_) note_stride(access);
    for (const auto& [position, first] : enumerate(accesses_)) {
      for (const LoopAccess& second : drop_begin(accesses_, position)) {
        if ((!first.writes && !second.writes) || are_independent(first, second)) continue;
        if (first.objects == second.objects && first.objects.size() == 1 && can_add_apart(*first.objects.begin()))
          continue;
        if (can_run_in_segments(first, second)) continue;
        if (&first == &second) throw Illegal(cat(describe(first), " may touch the same cell in two trips"));
        throw Illegal(cat(describe(first), " and ", describe(second), " may touch the same cell in two trips"));
      }
    }
  }

 private:
  void add(Instruction& instruction, Value* pointer, std::optional<std::int64_t> bytes, bool writes) {
    LoopAccess access{&instruction, pointer, bytes, writes};
    add_objects(pointer, access.objects);
    accesses_.push_back(std::move(access));
  }

  void collect(Instruction& instruction) {
    const StringRef callee = callee_name(instruction);
    if (!instruction.mayReadOrWriteMemory() || isa<LifetimeIntrinsic>(instruction) || callee == fail_name) return;
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile())
      return add(instruction, getLoadStorePointerOperand(&instruction), access_size(instruction),
                 isa<StoreInst>(instruction));
    if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
      const auto* length = dyn_cast<ConstantInt>(fill->getLength());
      const auto bytes = length != nullptr && length->getZExtValue() <= INT32_MAX
                             ? std::optional(length->getSExtValue())
                             : std::nullopt;
      if (auto* copy = dyn_cast<MemTransferInst>(fill)) add(instruction, copy->getRawSource(), bytes, false);
      return add(instruction, fill->getRawDest(), bytes, true);
    }
    if (callee == region_name) {
      const Region region(cast<CallInst>(&instruction));
      refuse_unless(!region.is_reduction() || !uses_memory_of_others(region.merge()),
                    "it holds a reduction that reads memory to merge");
      if (region.is_reduction()) add(instruction, region.total(), std::nullopt, true);
      for (Instruction& inner : instructions(region.body())) collect(inner);
      return;
    }
    refuse_unless(callee != allocate_name && callee != release_name, "it allocates");
    refuse_unless(!isa<FenceInst>(instruction), "it holds a fence");
    for (Value* operand : instruction.operands())
      if (operand->getType()->isPointerTy() && !isa<Function>(operand)) add(instruction, operand, std::nullopt, true);
  }

  static bool uses_memory_of_others(Function& merge) {
    return any_of(drop_begin(merge.args(), Region::first_merge_capture),
                  [](const Argument& capture) { return capture.getType()->isPointerTy() && !capture.use_empty(); });
  }

  bool is_private(const Object& object) const {
    auto* local = dyn_cast_if_present<AllocaInst>(const_cast<Value*>(object.value));
    return local != nullptr &&
           (result_.locals.contains(local) || (local->getFunction() != loop_.getHeader()->getParent() &&
                                               values_.block_at_home(local->getParent()) != nullptr));
  }

  void drop_locals() {
    for (AllocaInst* local : locals_of_a_trip(loop_, values_.analyses_of(*loop_.getHeader()->getParent()).dominators))
      result_.locals.insert(local);
    const auto is_private = [&](const Object& object) { return this->is_private(object); };
    erase_if(accesses_, [&](const LoopAccess& access) { return all_of(access.objects, is_private); });
    result_.touches_tensors = any_of(accesses_, [](const LoopAccess& access) {
      return any_of(access.objects,
                    [](const Object& object) { return object.slot || isa_and_present<CallInst>(object.value); });
    });
  }

  void note_stride(const LoopAccess& access) {
    const std::optional<Formula> step = values_.step(values_.modular(access.pointer).value, loop_);
    result_.strides_far |= step && (!step->constant() || *step->constant() > std::int64_t{edf::cache_line} ||
                                    *step->constant() < -std::int64_t{edf::cache_line});
  }

  bool are_independent(const LoopAccess& first, const LoopAccess& second) {
    const auto is_constant = [](const Object& object) { return isa_and_present<GlobalVariable>(object.value); };
    if (all_of(first.objects, is_constant) || all_of(second.objects, is_constant)) return true;
    bool may_be_one = false;
    SmallVector<std::pair<std::size_t, std::size_t>> tensors;
    for (const Object& one : first.objects) {
      for (const Object& other : second.objects) {
        may_be_one |= one == other || !one.is_known() || !other.is_known();
        if (one.slot && other.slot && one != other && !disjoint_tensors_)
          tensors.push_back(std::minmax(*one.slot, *other.slot));
      }
    }
    if (!may_be_one && tensors.empty()) return true;
    if (may_be_one && !may_collide(first, second, false)) return true;
    if (!prover_.can_assume()) return false;

    // Arguments are often one and the same, and seldom overlap in part.
    const bool allows_same = !may_be_one && argument_slot(*first.base()) && argument_slot(*second.base()) &&
                             !may_collide(first, second, true);
    for (const auto& pair : tensors) result_.guards.apart.try_emplace(pair, true).first->second &= allows_same;
    return !may_be_one || can_be_told_apart(first.base(), second.base());
  }

  bool can_run_in_segments(const LoopAccess& first, const LoopAccess& second) {
    if (!remedies_.segments || result_.pivot || !result_.summed.empty() || first.writes == second.writes ||
        first.base() != second.base())
      return false;
    const auto footprint = [&](const LoopAccess& access) {
      return Footprint{values_.modular(access.pointer).value, 0, nullptr};
    };
    result_.pivot =
        guess_pivot(prover_, loop_, footprint(first.writes ? first : second), footprint(first.writes ? second : first));
    remedies_.copies = false;
    return result_.pivot && are_independent(first, second);
  }

  bool can_be_told_apart(Value* first, Value* second) {
    SmallPtrSet<const Value*, 8> seen;
    if (first == second || !prover_.is_known_before_nest(first) || !prover_.is_known_before_nest(second) ||
        !is_a_start(first, seen) || !is_a_start(second, seen))
      return false;
    if (!result_.guards.distinct.contains({second, first})) result_.guards.distinct.insert({first, second});
    return true;
  }

  // With `same_base`, as if the two began at one address.
  bool may_collide(const LoopAccess& first, const LoopAccess& second, bool same_base) {
    if (!first.bytes || !second.bytes) return true;
    const Exact one = values_.modular(first.pointer);
    Exact other = values_.modular(second.pointer);
    if (same_base)
      other.value = other.value - values_.modular(second.base()).value + values_.modular(first.base()).value;
    const auto is_pointer = [&](unsigned number) { return values_.variable(number).value->getType()->isPointerTy(); };
    const auto is_moving_pointer = [&](unsigned number) { return is_pointer(number) && values_.varies(number, loop_); };
    if ((one.value - other.value).mentions(is_pointer) || one.value.mentions(is_moving_pointer)) return true;

    const Footprint left{one.value, *first.bytes, first.instruction->getParent()};
    const Footprint right{other.value, *second.bytes, second.instruction->getParent()};
    const std::tuple key{left.address, left.bytes,  left.block, right.address,
                         right.bytes,  right.block, one.needs,  other.needs};
    if (independent_.contains(key)) return false;
    refuse_unless(++comparisons_ <= most_comparisons, "it has too many accesses to compare");
    for (const bool may_assume : {false, true}) {
      if (may_assume && !prover_.can_assume()) break;
      const std::size_t before = prover_.assumptions().size();
      if (is_exact(one, left.block, may_assume) && is_exact(other, right.block, may_assume) &&
          !compiler::may_collide(prover_, loop_, left, right, may_assume, result_.pivot)) {
        independent_.insert(key);
        return false;
      }
      prover_.keep_assumptions(before);
    }
    return true;
  }

  bool is_exact(const Exact& address, BasicBlock* block, bool may_assume) {
    if (may_assume && !address.needs.empty()) prover_.limit_loops_around(block);
    return prover_.establish(prover_.facts_at(block), address.needs, may_assume);
  }

  // The stores to an object, if the loop does nothing but add to its cells, which are of one type.
  SmallVector<StoreInst*> additions_to(const Object& object) const {
    SmallVector<StoreInst*> stores;
    std::size_t loads = 0;
    for (const LoopAccess& access : accesses_) {
      if (!access.objects.contains(object)) continue;
      auto* store = dyn_cast<StoreInst>(access.instruction);
      if (access.objects.size() != 1 || access.instruction->getFunction() != loop_.getHeader()->getParent()) return {};
      if (access.writes && (store == nullptr || updated_load(*store) == nullptr ||
                            (!stores.empty() && getLoadStoreType(store) != getLoadStoreType(stores.front()))))
        return {};
      access.writes ? stores.push_back(store) : void(++loads);
    }
    return loads == stores.size() ? stores : SmallVector<StoreInst*>();
  }

  bool can_add_apart(const Object& object) {
    if (added_to_.contains(object)) return true;
    const SmallVector<StoreInst*> stores = object.is_known() ? additions_to(object) : SmallVector<StoreInst*>();
    if (stores.empty() || added_to_.size() == most_counted_tables) return false;
    if (!(remedies_.atomics && can_count(object, stores)) && !(remedies_.copies && can_copy(object, stores)))
      return false;
    added_to_.insert(object);
    return true;
  }

  bool can_count(const Object& table, ArrayRef<StoreInst*> stores) {
    // Sums of whole rows are better in lanes.
    const auto follows_data = [&](StoreInst* store) {
      return any_of(inputs_of(store->getPointerOperand()),
                    [&](const Value* input) { return isa<LoadInst>(input) && !loop_.isLoopInvariant(input); });
    };
    const std::uint64_t largest = most_counted_cells * access_size(*stores.front());
    const auto* local = dyn_cast_if_present<AllocaInst>(table.value);
    if (!all_of(stores, [](StoreInst* store) { return is_count(*store); }) || none_of(stores, follows_data) ||
        (table.slot ? !prover_.can_assume()
                    : local == nullptr || *local->getAllocationSize(local->getDataLayout()) > largest))
      return false;
    if (table.slot) result_.guards.small[*table.slot] = largest;
    append_range(result_.counts, stores);
    return true;
  }

  // A copy lies elsewhere, so its addresses can be compared only with one another.
  bool looks_at_addresses(const Value* base) const {
    const auto may_be_inside = [&](Value* value) {
      return value->getType()->isPointerTy() && is_contained(objects_of(value), base);
    };
    const auto is_inside = [&](const Value* value) { return getUnderlyingObject(value, 0) == base; };
    return any_of(loop_.blocks(), [&](BasicBlock* block) {
      return any_of(*block, [&](Instruction& user) {
        if (isa<GetElementPtrInst, PHINode, SelectInst, LoadInst>(user)) return false;
        if (isa<StoreInst>(user)) return may_be_inside(user.getOperand(0));
        return any_of(user.operand_values(), may_be_inside) &&
               !(isa<ICmpInst>(user) && all_of(user.operand_values(), is_inside));
      });
    });
  }

  bool can_copy(const Object& object, ArrayRef<StoreInst*> stores) {
    SummedArray array{getUnderlyingObject(stores.front()->getPointerOperand(), 0), getLoadStoreType(stores.front())};
    const auto has_base = [&](StoreInst* store) {
      return getUnderlyingObject(store->getPointerOperand(), 0) == array.base;
    };
    if (!prover_.can_assume() || !prover_.is_known_before_nest(array.base) || !all_of(stores, has_base) ||
        looks_at_addresses(array.base))
      return false;
    const std::size_t before = prover_.assumptions().size();
    if (!all_of(stores, [&](StoreInst* store) { return add_range(*store, array); })) {
      prover_.keep_assumptions(before);
      array.ranges.clear();
      if (!object.slot || !argument_slot(*array.base)) return false;
    }
    const LoopInfo& loops = values_.analyses_of(*stores.front()->getFunction()).loops;
    for (const Loop* inner = loops.getLoopFor(stores.front()->getParent()); inner != &loop_;
         inner = inner->getParentLoop()) {
      const std::optional<TripLimit> limit = prover_.limit_of(*inner, false);
      const auto least =
          limit ? prover_.least_in_nest(-limit->room, prover_.facts_at(inner->getHeader())) : std::nullopt;
      if (least) array.additions_per_trip = array.additions_per_trip * (-*least + 1);
    }
    result_.summed.push_back(std::move(array));
    return true;
  }

  bool add_range(StoreInst& store, SummedArray& array) {
    const Exact address = values_.modular(store.getPointerOperand());
    const Formula offset = address.value - values_.modular(array.base).value;
    prover_.limit_loops_around(store.getParent());
    if (!ExactValues::is_moderate(offset) || !is_exact(address, store.getParent(), true)) return false;
    const Facts known = prover_.facts_at(store.getParent());
    const std::optional<Formula> low = prover_.least_in_nest(offset, known);
    const std::optional<Formula> high = low ? prover_.least_in_nest(-offset, known) : std::nullopt;
    if (high) array.ranges.emplace_back(*low, -*high + static_cast<std::int64_t>(access_size(store)));
    return high.has_value();
  }

  const Loop& loop_;
  Prover& prover_;
  ExactValues& values_;
  bool disjoint_tensors_;
  Remedies remedies_;
  Independence& result_;
  std::vector<LoopAccess> accesses_;
  std::set<std::tuple<Formula, std::int64_t, BasicBlock*, Formula, std::int64_t, BasicBlock*, Facts, Facts>>
      independent_;
  std::set<Object> added_to_;
  std::size_t comparisons_ = 0;
};

}  // namespace

void MemoryGuards::add(const MemoryGuards& other) {
  for (const auto& [tensors, allows_same] : other.apart) apart.try_emplace(tensors, true).first->second &= allows_same;
  distinct.insert_range(other.distinct);
  small.insert(other.small.begin(), other.small.end());
}

Independence::Independence(const Loop& loop, Prover& prover, bool disjoint_tensors, const Remedies& remedies) {
  Examiner(loop, prover, disjoint_tensors, remedies, *this).run();
}

}  // namespace vcc::compiler
