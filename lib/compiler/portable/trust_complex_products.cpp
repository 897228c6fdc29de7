#include "compiler/portable/trust_complex_products.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

void trust_complex_products(Function& function) {
  for (const StringRef name : {"__mulsc3", "__muldc3"})
    for (CallInst* call : calls_to(function, name)) {
      BasicBlock* before = call->getParent()->getSinglePredecessor();
      Value* test = nullptr;
      if (before != nullptr &&
          match(before->getTerminator(), m_Br(m_Value(test), m_SpecificBB(call->getParent()), m_BasicBlock())) &&
          match(test, m_SpecificFCmp(CmpInst::FCMP_UNO, m_Value(), m_Value())) && cast<FCmpInst>(test)->hasApproxFunc())
        cast<BranchInst>(before->getTerminator())->setCondition(ConstantInt::getFalse(function.getContext()));
    }
}

}  // namespace vcc::compiler
