#include "compiler/portable/flatten.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/devirtualize.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned deepest_calls = 2000;

// Each round resolves one more level of calls through pointers. What is left after these is recursion through one.
constexpr unsigned most_rounds = 32;

// Marks a call that is not to be inlined, and is copied with it.
constexpr StringLiteral kept_call = "vcc.kept";

class Flattener {
 public:
  explicit Flattener(SourceMap& sources) : sources_(sources) {}

  // Callees first, so that each is cleaned up once and not at every call.
  void flatten(Function& function) {
    if (!seen_.insert(&function).second) return;
    if (active_.size() > deepest_calls)
      throw Refused(sources_.diagnose_kernel(cat("this kernel's calls nest more than ", deepest_calls, " deep")));
    active_.insert(&function);
    clean_up(function);
    for (unsigned round = 0; round < most_rounds && (inline_calls(function) || devirtualize(function)); ++round)
      clean_up(function);
    active_.erase(&function);
  }

 private:
  bool inline_calls(Function& function) {
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration() && !call->hasMetadata(kept_call)) calls.push_back(call);
    }

    std::size_t size = function.getInstructionCount();
    for (CallInst* call : calls) {
      Function& callee = *call->getCalledFunction();
      flatten(callee);
      size += callee.getInstructionCount();
      if (size > most_inlined_instructions)
        throw Refused(sources_.diagnose_kernel(
            cat("with its calls inlined, this kernel has more than ", most_inlined_instructions,
                " instructions; call a large helper from a loop, or split the kernel")));
      InlineFunctionInfo info;
      if (active_.contains(&callee) || callee.isVarArg() || !InlineFunction(*call, info).isSuccess())
        call->setMetadata(kept_call, MDNode::get(call->getContext(), {}));
    }
    return !calls.empty();
  }

  void clean_up(Function& function) {
    for (bool folded = true; folded;) {
      optimizer_.run(function, "lower-expect,sroa<preserve-cfg>,early-cse,instsimplify");
      folded = false;
      for (BasicBlock& block : function) folded |= ConstantFoldTerminator(&block, true);
      folded |= removeUnreachableBlocks(function);
      for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
    }
  }

  SourceMap& sources_;
  Optimizer optimizer_;
  SmallPtrSet<const Function*, 32> seen_;
  SmallPtrSet<const Function*, 32> active_;
};

}  // namespace

void flatten(Function& function, SourceMap& sources) { Flattener(sources).flatten(function); }

}  // namespace vcc::compiler
