#include "compiler/codegen/wide_masks.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

class MaskWidener {
 public:
  explicit MaskWidener(unsigned vector_bytes) : vector_bytes_(vector_bytes) {}

  void run(Function& function) {
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      for (Instruction& instruction : *block)
        if (wide_type(instruction.getType()) != nullptr) masks.push_back(&instruction);
    for (Instruction* mask : masks) wide_[mask] = widened(*mask);

    for (Instruction* mask : masks) {
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto& [incoming, from] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(wide_[phi])->addIncoming(wide(incoming), from);
      for (Use& use : make_early_inc_range(mask->uses())) {
        auto* user = cast<Instruction>(use.getUser());
        if (user != wide_[mask] && !isa<PHINode>(user)) use.set(Builder(user).CreateIsNeg(wide_[mask]));
      }
    }
  }

 private:
  Type* wide_type(Type* type) const {
    const auto* mask = dyn_cast<FixedVectorType>(type);
    if (mask == nullptr || !mask->isIntOrIntVectorTy(1)) return nullptr;
    const unsigned lanes = mask->getNumElements();
    if (!isPowerOf2_32(lanes) || lanes > vector_bytes_ || lanes < vector_bytes_ / 8) return nullptr;
    return FixedVectorType::get(Type::getIntNTy(type->getContext(), 8 * vector_bytes_ / lanes), lanes);
  }

  Value* wide(Value* mask) const {
    return isa<Constant>(mask) ? Builder(mask->getContext()).CreateSExt(mask, wide_type(mask->getType()))
                               : wide_.at(mask);
  }

  Value* widened(Instruction& mask) const {
    using namespace PatternMatch;
    Type* type = wide_type(mask.getType());
    if (auto* phi = dyn_cast<PHINode>(&mask))
      return PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
    Builder builder(mask.getNextNode());
    Value* left = nullptr;
    Value* right = nullptr;
    // As in the logical forms, a lane that the first operand decides must not depend on the second.
    if (match(&mask, m_LogicalAnd(m_Value(left), m_Value(right))))
      return builder.CreateAnd(wide(left), builder.CreateFreeze(wide(right)));
    if (match(&mask, m_LogicalOr(m_Value(left), m_Value(right))))
      return builder.CreateOr(wide(left), builder.CreateFreeze(wide(right)));
    if (match(&mask, m_Xor(m_Value(left), m_Value(right)))) return builder.CreateXor(wide(left), wide(right));
    if (auto* choice = dyn_cast<SelectInst>(&mask);
        choice != nullptr && !choice->getCondition()->getType()->isVectorTy())
      return builder.CreateSelect(choice->getCondition(), wide(choice->getTrueValue()), wide(choice->getFalseValue()));
    return builder.CreateSExt(&mask, type);
  }

  unsigned vector_bytes_;
  DenseMap<Value*, Value*> wide_;
};

}  // namespace

void widen_masks(Function& function, unsigned vector_bytes) { MaskWidener(vector_bytes).run(function); }

}  // namespace vcc::compiler
