#include "compiler/portable/flatten.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/devirtualize.hpp"
#include "compiler/portable/dispatch.hpp"
#include "compiler/portable/fold_long_doubles.hpp"
#include "compiler/portable/recursion.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned deepest_calls = 2000;

// Each round resolves one more level of calls through pointers.
constexpr unsigned most_rounds = 32;

bool reads_variable_arguments(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) { return isa<VAStartInst>(instruction); });
}

// Nested loops leave phis that only feed one another, and those would pass for values that a region carries.
void erase_dead_phis(Function& function) {
  SmallVector<PHINode*> all;
  for (BasicBlock& block : function) append_range(all, make_pointer_range(block.phis()));
  SmallSetVector<PHINode*, 32> live;
  live.insert_range(make_filter_range(all, [](PHINode* phi) { return !all_of(phi->users(), IsaPred<PHINode>); }));
  for (std::size_t i = 0; i < live.size(); ++i)
    for (Value* value : live[i]->incoming_values())
      if (auto* phi = dyn_cast<PHINode>(value)) live.insert(phi);
  erase_if(all, [&](PHINode* phi) { return live.contains(phi); });
  for (PHINode* phi : all) phi->dropAllReferences();
  for (PHINode* phi : all) phi->eraseFromParent();
}

void clean_up(Function& function, Optimizer& optimizer) {
  for (bool folded = true; folded;) {
    optimizer.run(function, "lower-expect,sroa<preserve-cfg>,early-cse,instsimplify");
    folded = false;
    for (BasicBlock& block : function) folded |= ConstantFoldTerminator(&block, true);
    folded |= removeUnreachableBlocks(function);
    for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
  }
  erase_dead_phis(function);
}

class Flattener {
 public:
  explicit Flattener(SourceMap& sources) : sources_(sources) {}

  // Callees first, so that each is cleaned up once and not at every call.
  void flatten(Function& function) {
    if (!seen_.insert(&function).second) return;
    if (active_.size() > deepest_calls)
      throw Refused(sources_.diagnose_kernel(cat("this kernel's calls nest more than ", deepest_calls, " deep")));
    active_.insert(&function);
    clean_up(function, optimizer_);
    // A caller may yet show what a pointer leads to.
    const bool is_outermost = active_.size() == 1 || dispatchers_.contains(function);
    for (unsigned round = 0; round < most_rounds && (inline_calls(function) || devirtualize(function) ||
                                                     (is_outermost && dispatchers_.redirect_calls(function)));
         ++round)
      clean_up(function, optimizer_);
    active_.erase(&function);
    fold_long_doubles(function, optimizer_);

    const SmallVector<CallInst*> left = calls_with_bodies(function);
    const auto is_recursive = [&](const CallInst* call) { return call->getCalledFunction() == &function; };
    if (reads_variable_arguments(function) ||
        (any_of(left, is_recursive) && !(all_of(left, is_recursive) && lower_recursion(function, optimizer_))))
      kept_.insert(&function);
  }

  void finish() { dispatchers_.number_targets(); }

 private:
  static SmallVector<CallInst*> calls_with_bodies(Function& function) {
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && call->getCalledFunction() != nullptr && !call->getCalledFunction()->isDeclaration())
        calls.push_back(call);
    }
    return calls;
  }

  // A call of a function that is on its way here stays, until this one is inlined there and so makes it call itself.
  bool inline_calls(Function& function) {
    bool has_inlined = false;
    std::size_t size = function.getInstructionCount();
    for (CallInst* call : calls_with_bodies(function)) {
      Function& callee = *call->getCalledFunction();
      flatten(callee);
      if (active_.contains(&callee) || kept_.contains(&callee)) continue;
      size += callee.getInstructionCount();
      if (size > most_inlined_instructions)
        throw Refused(sources_.diagnose_kernel(
            cat("with its calls inlined, this kernel has more than ", most_inlined_instructions,
                " instructions; call a large helper from a loop, or split the kernel")));
      InlineFunctionInfo info;
      has_inlined |= InlineFunction(*call, info).isSuccess();
    }
    return has_inlined;
  }

  SourceMap& sources_;
  Optimizer optimizer_;
  Dispatchers dispatchers_;
  SmallPtrSet<const Function*, 32> seen_;
  SmallPtrSet<const Function*, 32> active_;
  SmallPtrSet<const Function*, 4> kept_;  // that cannot be inlined
};

}  // namespace

void flatten(Function& function, SourceMap& sources) {
  Flattener flattener(sources);
  flattener.flatten(function);
  flattener.finish();
}

void fold_known_branches(Function& function) {
  Optimizer optimizer;
  clean_up(function, optimizer);
}

}  // namespace vcc::compiler
