#include "passes/localize_constants.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "passes/builtins.hpp"
#include "passes/flatten.hpp"

namespace vcc::passes {

using namespace llvm;

namespace {

constexpr StringLiteral initialiser_mark = "vcc.initialiser";

// An inline variable's initialiser runs once, behind a guard. A kernel's copy is fresh at each launch.
void remove_guard(Function& initialiser) {
  for (Instruction& instruction : make_early_inc_range(instructions(initialiser))) {
    const StringRef callee = callee_name(instruction);
    const Value* accessed = getLoadStorePointerOperand(&instruction);
    if (!callee.starts_with("__cxa_guard_") && (accessed == nullptr || !accessed->getName().starts_with("_ZGV")))
      continue;
    if (!instruction.use_empty())
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), callee == "__cxa_guard_acquire" ? 1 : 0));
    instruction.eraseFromParent();
  }
}

struct Need {
  GlobalVariable* global;
  DebugLoc place;  // in the kernel
};

// In the order to initialise them: each after those that its initialiser reads.
void collect(Function& user, const DebugLoc& reached_from, SourceMap& sources, SmallPtrSetImpl<Value*>& seen,
             SmallVectorImpl<Need>& order) {
  for (Instruction& instruction : instructions(user)) {
    const DebugLoc& place = reached_from ? reached_from : instruction.getDebugLoc();
    for (SmallVector<Value*> pending(instruction.operand_values()); !pending.empty();) {
      Value* value = pending.pop_back_val();
      if (!isa<Constant>(value) || !seen.insert(value).second) continue;
      if (auto* expression = dyn_cast<ConstantExpr>(value)) append_range(pending, expression->operand_values());
      auto* global = dyn_cast<GlobalVariable>(value);
      if (Function* initialiser = global != nullptr ? initialiser_of(*global) : nullptr) {
        flatten(*initialiser, sources);
        collect(*initialiser, place, sources, seen, order);
        order.push_back({global, place});
      }
    }
  }
}

}  // namespace

Function* initialiser_of(const GlobalVariable& global) {
  const MDNode* mark = global.getMetadata(initialiser_mark);
  return mark != nullptr ? mdconst::dyn_extract_or_null<Function>(mark->getOperand(0)) : nullptr;
}

void mark_initialisers(Module& module) {
  for (Function& function : module) {
    if (!function.getName().starts_with("__cxx_global_var_init")) continue;
    // Clang declares a global invariant once it is initialised, exactly if it is const and has no mutable member.
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<IntrinsicInst>(&instruction);
      if (call == nullptr || call->getIntrinsicID() != Intrinsic::invariant_start) continue;
      if (auto* global = dyn_cast<GlobalVariable>(call->getArgOperand(1))) {
        global->setMetadata(initialiser_mark, MDNode::get(module.getContext(), ValueAsMetadata::get(&function)));
        // Diagnostics name the initialiser after its global.
        if (DISubprogram* scope = function.getSubprogram())
          scope->replaceLinkageName(MDString::get(module.getContext(), global->getName()));
      }
      call->eraseFromParent();
    }
    remove_guard(function);
  }
}

void localize_constants(Function& entry, SourceMap& sources) {
  SmallPtrSet<Value*, 32> seen;
  SmallVector<Need> needs;
  collect(entry, {}, sources, seen, needs);
  if (needs.empty()) return;

  // After the locals, which have to stay in the first block when the calls are inlined.
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<GlobalVariable*> globals;
  for (const auto& [global, place] : needs) {
    builder.CreateCall(initialiser_of(*global))->setDebugLoc(place);
    globals.push_back(global);
  }
  flatten(entry, sources);

  const SmallVector<Constant*> constants(globals.begin(), globals.end());
  convertUsersOfConstantsToInstructions(constants, &entry);
  builder.SetInsertPoint(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  for (GlobalVariable* global : globals) {
    AllocaInst* copy = builder.CreateAlloca(global->getValueType());
    copy->setAlignment(std::max(copy->getAlign(), global->getAlign().valueOrOne()));
    global->replaceUsesWithIf(copy, [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &entry;
    });
    // Whatever was constant in the initialiser is already in the global.
    auto* start = new GlobalVariable(*entry.getParent(), global->getValueType(), true, GlobalValue::PrivateLinkage,
                                     global->getInitializer());
    builder.CreateMemCpy(copy, MaybeAlign(), start, MaybeAlign(),
                         entry.getDataLayout().getTypeAllocSize(global->getValueType()));
  }
  flatten(entry, sources);
}

}  // namespace vcc::passes
