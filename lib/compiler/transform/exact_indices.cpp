#include "compiler/transform/exact_indices.hpp"

#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/formulas.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

bool is_extension(const Instruction& instruction) {
  return instruction.getType()->isIntegerTy(64) &&
         ((isa<SExtInst, ZExtInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(32)) ||
          match(&instruction, m_AShr(m_Value(), m_Constant())) || match(&instruction, m_And(m_Value(), m_Constant())));
}

bool reaches_an_address(const Instruction& instruction, unsigned depth) {
  if (isa<GetElementPtrInst>(instruction)) return true;
  return depth < 4 && isa<BinaryOperator>(instruction) &&
         any_of(
             instruction.users(),
             [&](const User* user) { return reaches_an_address(*cast<Instruction>(user), depth + 1); });
}

}  // namespace

Value* Trips::operator()(BasicBlock* header) {
  PHINode*& counter = counters_[header];
  if (counter != nullptr) return counter;
  const DominatorTree dominators(*header->getParent());
  const auto before =
      find_if(predecessors(header), [&](BasicBlock* from) { return !dominators.dominates(header, from); });
  Builder builder(header, header->begin());
  counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  for (BasicBlock* from : predecessors(header)) {
    builder.SetInsertPoint(from->getTerminator());
    counter->addIncoming(from == *before ? builder.getInt64(0) : builder.CreateNSWAdd(counter, builder.getInt64(1)),
                         from);
  }
  return counter;
}

ExactIndices::ExactIndices(ArrayRef<BasicBlock*> blocks, ArrayRef<BasicBlock*> parallel, Prover& prover)
    : values_(prover.values()) {
  const auto is_index = [&](unsigned number) {
    const Value* value = values_.variable(number).value;
    return is_contained(parallel, value) || (isa<Argument>(value) && value->getType()->isIntegerTy(64));
  };
  // Data is better left narrow, for its gathers.
  const auto is_data = [&](unsigned number) {
    const auto* instruction = dyn_cast<Instruction>(values_.variable(number).value);
    return instruction != nullptr && !Formulas::needs_only(instruction, {}) &&
           is_contained(blocks, instruction->getParent());
  };
  for (BasicBlock* block : blocks) {
    for (Instruction& user : *block) {
      for (Use& use : user.operands()) {
        auto* extension = dyn_cast<Instruction>(use.get());
        if (extension == nullptr || !is_extension(*extension) || !reaches_an_address(user, 0)) continue;
        const Exact index = prover.values().modular(extension);
        if (!index.value.mentions(is_index) || index.value.mentions(is_data) || !ExactValues::is_moderate(index.value))
          continue;
        if (prover.establish(prover.facts_at(block), index.needs, false) || prover.assume_if_likely(block, index.needs))
          indices_.emplace_back(&use, index.value);
      }
    }
  }
}

bool ExactIndices::rewrite(Trips& trips) const {
  for (const auto& [use, formula] : indices_) {
    Builder builder(cast<Instruction>(use->getUser()));
    use->set(emit_formula(builder, formula, values_, trips));
  }
  return !indices_.empty();
}

bool make_indices_exact(Function& body) {
  Prover prover(body);
  Trips trips;
  return ExactIndices(to_vector(make_pointer_range(body)), {}, prover).rewrite(trips);
}

}  // namespace vcc::compiler
