#include "compiler/analysis/contraction.hpp"

#include <llvm/ADT/SetVector.h>

#include "compiler/analysis/affine.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

class OperandFinder {
 public:
  OperandFinder(const Loop& loop, const Variances& variances, Addresses& addresses)
      : loop_(loop), variances_(variances), addresses_(addresses), found_{&loop} {}

  Contraction find() && {
    for (const FlowNode& node : variances_.flow().level(&loop_).nodes)
      if (node.loop == nullptr)
        for (Instruction& instruction : *node.block) classify(instruction);
    for (Instruction* shared : shared_)
      if (any_of(shared->users(), [&](User* user) { return !shared_.contains(cast<Instruction>(user)); })) add(*shared);
    return std::move(found_);
  }

 private:
  // Whether it can be computed for any trip by itself.
  bool stands_alone(Value* value) const {
    return loop_.isLoopInvariant(value) || of_trip_.contains(value) || shared_.contains(cast<Instruction>(value));
  }

  void classify(Instruction& instruction) {
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      if (addresses_.is_counter(*phi)) of_trip_.insert(phi);
      return;
    }
    if (instruction.isTerminator()) return;
    const Variance variance = variances_.of(&instruction);
    if (variance.by_row && !variance.same_in_lanes()) {
      ++found_.step_size;
      found_.has_own_accesses |= instruction.mayReadOrWriteMemory();
      return;
    }
    if (instruction.mayHaveSideEffects() || is_per_lane(instruction) ||
        variances_.flow().is_masked(instruction.getParent()))
      return;
    if (!isa<LoadInst>(instruction) &&
        !all_of(instruction.operands(), [&](Value* operand) { return stands_alone(operand); }))
      return;
    const bool is_from_memory = isa<LoadInst>(instruction) || any_of(instruction.operands(), [&](Value* operand) {
                                  return isa<Instruction>(operand) && shared_.contains(cast<Instruction>(operand));
                                });
    if (is_from_memory && (variance.by_row || variance.varying)) {
      shared_.insert(&instruction);
    } else {
      of_trip_.insert(&instruction);
    }
  }

  // A mask or an address gives way to the numbers that it is made from.
  void add(Instruction& value) {
    if (!added_.insert(&value).second) return;
    if (is_plain_number(value.getType()))
      return found_.operands.push_back({&value, variances_.of(&value).by_row, runs_along_trips(value)});
    for (Value* operand : value.operands())
      if (auto* part = dyn_cast<Instruction>(operand); part != nullptr && shared_.contains(part)) add(*part);
  }

  bool runs_along_trips(const Instruction& value) {
    return any_of(shared_, [&](const Instruction* load) {
      return isa<LoadInst>(load) && depends_on(&value, load) && addresses_.is_consecutive(*load, loop_);
    });
  }

  const Loop& loop_;
  const Variances& variances_;
  Addresses& addresses_;
  SmallPtrSet<const Value*, 16> of_trip_;    // what follows from the trip, and from no memory of a row or a column
  SmallSetVector<Instruction*, 16> shared_;  // what follows from such memory, and misses the other index
  SmallPtrSet<const Value*, 8> added_;
  Contraction found_;
};

}  // namespace

unsigned Contraction::count_operands(bool of_row) const {
  return static_cast<unsigned>(std::ranges::count(operands, of_row, &Operand::is_of_row));
}

std::vector<Contraction> find_contractions(const Variances& variances) {
  const LoopInfo& loops = variances.flow().loops();
  Addresses addresses(loops);
  std::vector<Contraction> all;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (Contraction found = OperandFinder(*loop, variances, addresses).find(); !found.operands.empty())
      all.push_back(std::move(found));
  return all;
}

bool is_plain_number(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

}  // namespace vcc::compiler
