#include "compiler/ir/plain_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ValueMap.h>

#include "compiler/ir/source_map.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral tag_name = "vcc.location";
constexpr StringLiteral vectorized_name = "vcc.vectorized";

std::vector<std::string> locations(Function& function, function_ref<bool(const Loop&)> wanted) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<std::string> found;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    std::string location = location_of(*loop);
    if (!location.empty() && wanted(*loop) && !is_contained(found, location)) found.push_back(std::move(location));
  }
  return found;
}

}  // namespace

std::string location_of(const Loop& loop) {
  const MDNode* tag = findOptionMDForLoop(&loop, tag_name);
  return tag != nullptr ? cast<MDString>(tag->getOperand(1))->getString().str() : "";
}

void tag_plain_loops(Function& function) {
  LLVMContext& context = function.getContext();
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const std::string location =
        loop->getLoopLatch() != nullptr ? location_text(*loop->getLoopLatch()->getTerminator()) : "";
    if (location.empty()) continue;
    MDNode* tag = MDNode::get(context, {MDString::get(context, tag_name), MDString::get(context, location)});
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {}, tag));
  }
}

std::vector<std::string> plain_loops(Function& function) {
  return locations(function, [](const Loop&) { return true; });
}

// A loop may hold vectors that the source wrote, and one that LLVM only interleaves holds none.
void note_vectorized_loops(Function& function, function_ref<void()> vectorize) {
  ValueMap<const Value*, bool> earlier;
  for (const BasicBlock& block : function) earlier[&block] = true;
  vectorize();
  SmallVector<Metadata*> vectorized;
  const auto is_vector_loop = [&](const Loop& loop) {
    return earlier.count(loop.getHeader()) == 0 && any_of(*loop.getHeader(), [](const Instruction& instruction) {
             return any_of(instruction.operands(),
                           [](const Value* operand) { return operand->getType()->isVectorTy(); });
           });
  };
  for (const std::string& location : locations(function, is_vector_loop))
    vectorized.push_back(MDString::get(function.getContext(), location));
  function.setMetadata(vectorized_name, MDNode::get(function.getContext(), vectorized));
}

std::vector<std::string> vectorized_plain_loops(const Function& function) {
  std::vector<std::string> found;
  if (const MDNode* vectorized = function.getMetadata(vectorized_name))
    for (const MDOperand& location : vectorized->operands())
      found.push_back(cast<MDString>(location)->getString().str());
  return found;
}

}  // namespace vcc::compiler
