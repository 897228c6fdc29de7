#include "compiler/transform/ignore_nan.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool only_chooses_what_is_stored(const Instruction& instruction, const Value* partial) {
  return all_of(instruction.users(), [&](const User* user) {
    if (isa<StoreInst>(user)) return getLoadStorePointerOperand(user) == partial;
    return (isa<SelectInst>(user) || (isa<BinaryOperator>(user) && user->getType()->isIntegerTy(1))) &&
           only_chooses_what_is_stored(*cast<Instruction>(user), partial);
  });
}

bool is_compared_with(const Value& value, const Value* partial) {
  return any_of(value.users(), [&](const User* user) {
    return isa<FCmpInst>(user) && any_of(user->operands(), [&](const Value* operand) {
             return getLoadStorePointerOperand(operand) == partial;
           });
  });
}

void drop_test_for_nan(Function& body) {
  const Value* partial = body.getArg(region_axes);
  for (Instruction& instruction : instructions(body)) {
    auto* test = dyn_cast<FCmpInst>(&instruction);
    if (test == nullptr || !is_contained({CmpInst::FCMP_UNO, CmpInst::FCMP_ORD}, test->getPredicate())) continue;
    if (!isa<Constant>(test->getOperand(0)) && is_compared_with(*test->getOperand(0), partial) &&
        only_chooses_what_is_stored(*test, partial))
      test->setPredicate(test->getPredicate() == CmpInst::FCMP_UNO ? CmpInst::FCMP_FALSE : CmpInst::FCMP_TRUE);
  }
}

}  // namespace

void ignore_nan_in_extremes(Module& module) {
  for (Function& function : module) {
    const auto region = region_of(function);
    if (region && is_contained({RegionKind::Maximum, RegionKind::Minimum}, region->kind())) drop_test_for_nan(function);
  }
}

}  // namespace vcc::compiler
