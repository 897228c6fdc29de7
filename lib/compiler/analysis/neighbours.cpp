#include "compiler/analysis/neighbours.hpp"

#include <llvm/IR/Dominators.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Past this many other accesses, a set takes no more members. It keeps the search linear.
constexpr std::size_t farthest_move = 128;

bool is_plain_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

class NeighbourFinder {
 public:
  NeighbourFinder(BasicBlock& block, Addresses& addresses) : addresses_(addresses) {
    for (Instruction& instruction : block)
      if (instruction.mayReadFromMemory() || instruction.mayHaveSideEffects())
        effects_.push_back({&instruction, effects_.size()});
  }

  // Stores come first, because a load must also not pass the place that a store has moved to.
  void find(function_ref<bool(const Instruction&)> wanted, std::vector<Neighbours>& found) {
    for (const unsigned opcode : {Instruction::Store, Instruction::Load}) {
      std::map<Polynomial, std::vector<std::size_t>> open;
      std::vector<std::vector<std::size_t>> sets;
      for (const auto& [position, effect] : enumerate(effects_)) {
        const Instruction& access = *effect.instruction;
        if (access.getOpcode() != opcode || !is_plain_access(access) || !wanted(access)) continue;
        std::vector<std::size_t>& numbers = open[address_of(access).without_constant()];
        if (numbers.empty() || !can_join(sets[numbers.back()], position)) {
          numbers.push_back(sets.size());
          sets.emplace_back();
        }
        sets[numbers.back()].push_back(position);
      }
      for (const std::vector<std::size_t>& set : sets) found.push_back(close(set));
    }
  }

 private:
  struct Effect {
    Instruction* instruction;
    std::size_t latest;  // the position that it may move down to
  };

  const Instruction& at(std::size_t position) const { return *effects_[position].instruction; }
  Polynomial address_of(const Instruction& access) { return addresses_.of(getLoadStorePointerOperand(&access)); }

  bool can_pass(const Instruction& access, const Instruction& other) {
    if (!is_plain_access(other)) return false;
    if (are_apart(access, other)) return true;
    const auto distance = (address_of(other) - address_of(access)).constant();
    return distance && (*distance >= static_cast<std::int64_t>(access_size(access)) ||
                        *distance <= -static_cast<std::int64_t>(access_size(other)));
  }

  bool can_join(ArrayRef<std::size_t> set, std::size_t position) {
    if (position - set.front() > farthest_move) return false;
    if (isa<StoreInst>(at(position)))
      return all_of(set, [&](std::size_t member) {
        return all_of(seq(set.back() + 1, position + 1),
                      [&](std::size_t other) { return can_pass(at(member), at(other)); });
      });
    return all_of(seq(position - std::min(position, 2 * farthest_move), position), [&](std::size_t other) {
      return effects_[other].latest < set.front() || !at(other).mayHaveSideEffects() ||
             can_pass(at(position), at(other));
    });
  }

  Neighbours close(ArrayRef<std::size_t> set) {
    Neighbours neighbours;
    for (const std::size_t member : set) {
      neighbours.push_back(
          {effects_[member].instruction, *(address_of(at(member)) - address_of(at(set.front()))).constant()});
      if (isa<StoreInst>(at(member))) effects_[member].latest = set.back();
    }
    return neighbours;
  }

  Addresses& addresses_;
  std::vector<Effect> effects_;
};

}  // namespace

std::int64_t Neighbour::end() const { return offset + static_cast<std::int64_t>(access_size(*access)); }

std::vector<Neighbours> find_neighbours(Function& function, const LoopInfo& loops,
                                        function_ref<bool(const Instruction&)> wanted) {
  Addresses addresses(loops);
  std::vector<Neighbours> found;
  for (BasicBlock& block : function) NeighbourFinder(block, addresses).find(wanted, found);
  return found;
}

std::size_t count_neighbour_sets(Function& entry) {
  std::size_t count = 0;
  for (const Region& region : all_regions(entry)) {
    const LoopInfo loops{DominatorTree(region.body())};
    Addresses addresses(loops);
    const Argument& index = *region.body().getArg(region_axes - 1);
    count += find_neighbours(region.body(), loops, [&](const Instruction& access) {
               const std::optional<Polynomial> step = addresses.step(access, index);
               return !step || (step->constant() != 0 && !addresses.is_consecutive(access, index));
             }).size();
  }
  return count;
}

}  // namespace vcc::compiler
