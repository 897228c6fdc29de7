#include "compiler/analysis/updates.hpp"

#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_additions = 6;

LoadInst* load_among_terms(Value* value, const StoreInst& store, unsigned depth) {
  auto* term = dyn_cast<Instruction>(value);
  if (term == nullptr || !term->hasOneUse() || term->getParent() != store.getParent()) return nullptr;
  if (auto* load = dyn_cast<LoadInst>(term))
    return load->getPointerOperand() == store.getPointerOperand() && load->isSimple() ? load : nullptr;
  const bool adds = is_contained({Instruction::Add, Instruction::FAdd}, term->getOpcode());
  const bool subtracts = is_contained({Instruction::Sub, Instruction::FSub}, term->getOpcode());
  if (depth == most_additions || (!adds && !subtracts) ||
      (isa<FPMathOperator>(term) && !(term->hasAllowReassoc() && term->hasNoSignedZeros())))
    return nullptr;
  LoadInst* found = load_among_terms(term->getOperand(0), store, depth + 1);
  return found != nullptr || subtracts ? found : load_among_terms(term->getOperand(1), store, depth + 1);
}

}  // namespace

LoadInst* updated_load(StoreInst& store) {
  const Type* type = store.getValueOperand()->getType();
  const bool is_number = type->isFloatTy() || type->isDoubleTy() ||
                         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
  if (!is_number || !store.isSimple() || store.getAlign() < access_size(store)) return nullptr;
  LoadInst* load = load_among_terms(store.getValueOperand(), store, 0);
  return load != nullptr && none_of(make_range(load->getIterator(), store.getIterator()),
                                    std::mem_fn(&Instruction::mayWriteToMemory))
             ? load
             : nullptr;
}

bool is_count(StoreInst& store) {
  const auto* sum = dyn_cast<BinaryOperator>(store.getValueOperand());
  return sum != nullptr && sum->getOpcode() == Instruction::Add && is_contained(sum->operands(), updated_load(store));
}

void make_atomic(StoreInst& count) {
  LoadInst* load = updated_load(count);
  auto* sum = cast<Instruction>(count.getValueOperand());
  Value* amount = sum->getOperand(sum->getOperand(0) == load ? 1 : 0);
  with_alias_scopes(IRBuilder<>(&count).CreateAtomicRMW(AtomicRMWInst::Add, count.getPointerOperand(), amount,
                                                        count.getAlign(), AtomicOrdering::Monotonic),
                    count);
  for (Instruction* old : std::array<Instruction*, 3>{&count, sum, load}) old->eraseFromParent();
}

}  // namespace vcc::compiler
