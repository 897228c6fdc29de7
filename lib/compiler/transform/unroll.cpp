#include "compiler/transform/unroll.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

Function* without_loops(Function& body, unsigned most_instructions, Optimizer& optimizer) {
  Function* copy = copy_of(body);
  {
    Analyses analyses(*copy);
    double instruction_count = 0;
    for (BasicBlock& block : *copy) {
      double runs = 1;
      for (const Loop* loop = analyses.loops.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop())
        runs *= analyses.evolution.getSmallConstantTripCount(loop);
      if (runs == 0) return nullptr;
      instruction_count +=
          runs * static_cast<double>(count_if(block, [](const Instruction& instruction) {
            return !isa<GetElementPtrInst, PHINode, BranchInst>(instruction) && !instruction.getType()->isIntegerTy(64);
          }));
    }
    if (instruction_count > most_instructions) return nullptr;
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
  }
  optimizer.simplify(*copy);
  return Analyses(*copy).loops.empty() ? copy : nullptr;
}

}  // namespace vcc::compiler
