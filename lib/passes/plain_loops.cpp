#include "passes/plain_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "passes/source_map.hpp"
#include "passes/split_loops.hpp"

namespace vcc::passes {

using namespace llvm;

namespace {

constexpr StringLiteral tag_name = "vcc.location";

std::vector<std::string> locations(Function& function, function_ref<bool(const Loop&)> wanted) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<std::string> found;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const MDNode* tag = findOptionMDForLoop(loop, tag_name);
    if (tag == nullptr || !wanted(*loop)) continue;
    std::string location = cast<MDString>(tag->getOperand(1))->getString().str();
    if (!is_contained(found, location)) found.push_back(std::move(location));
  }
  return found;
}

}  // namespace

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

std::vector<std::string> vectorized_plain_loops(Function& function) {
  return locations(function, [](const Loop& loop) {
    // The vector loop over a stretch is short enough for LLVM to unroll it into the loop around it.
    const Loop* parent = loop.getParentLoop();
    const Loop& whole = parent != nullptr && walks_stretches(*parent) ? *parent : loop;
    return loop.isInnermost() && any_of(whole.blocks(), [](const BasicBlock* block) {
             return any_of(*block, [](const Instruction& instruction) {
               return any_of(instruction.operands(),
                             [](const Value* operand) { return operand->getType()->isVectorTy(); });
             });
           });
  });
}

}  // namespace vcc::passes
