#include "compiler/portable/localize_constants.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/portable/flatten.hpp"

namespace vcc::compiler {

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

// The globals that a function of the program's start-up gives their values. It loses what prepares for their end.
SmallVector<const Value*> strip_initialiser(Function& initialiser) {
  SmallVector<const Value*> subjects;
  for (Instruction& instruction : make_early_inc_range(instructions(initialiser))) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
      subjects.push_back(getUnderlyingObject(store->getPointerOperand()));
    const StringRef callee = callee_name(instruction);
    if (!callee.starts_with("llvm.invariant.start") && callee != "__cxa_atexit") continue;
    subjects.push_back(instruction.getOperand(1));
    // An array is destroyed by a function that names it.
    if (const Value* destructor = instruction.getOperand(0);
        destructor->getName().starts_with("__cxx_global_array_dtor"))
      for (const Instruction& step : instructions(cast<Function>(destructor)))
        if (isa<ICmpInst>(step)) subjects.push_back(step.getOperand(1));
    instruction.eraseFromParent();
  }
  remove_guard(initialiser);
  return subjects;
}

// What a kernel reaches of the constants that have initialisers.
struct Needs {
  SourceMap& sources;
  SmallPtrSet<Value*, 32> seen = {};
  SetVector<GlobalVariable*> globals = {};
  // In the order to run them: each after those whose globals it reads. With the place in the kernel that needs it.
  SmallVector<std::pair<Function*, DebugLoc>> initialisers = {};

  void collect(Function& user, const DebugLoc& reached_from) {
    for (Instruction& instruction : instructions(user))
      for (Value* operand : instruction.operands())
        collect(operand, reached_from ? reached_from : instruction.getDebugLoc());
  }

  void collect(Value* value, const DebugLoc& place) {
    if (!isa<ConstantExpr, ConstantAggregate, GlobalVariable>(value) || !seen.insert(value).second) return;
    auto* global = dyn_cast<GlobalVariable>(value);
    Function* initialiser = global != nullptr ? initialiser_of(*global) : nullptr;
    if (global != nullptr && !global->isConstant() && initialiser == nullptr) return;
    for (Value* part : cast<Constant>(value)->operands()) collect(part, place);
    if (initialiser == nullptr) return;
    globals.insert(global);
    if (!seen.insert(initialiser).second) return;
    flatten(*initialiser, sources);
    collect(*initialiser, place);
    initialisers.emplace_back(initialiser, place);
  }

  // Adds to `globals` the constants that point at one of them, and gives all that do.
  SmallPtrSet<GlobalVariable*, 8> add_pointers() {
    SmallPtrSet<GlobalVariable*, 8> pointers;
    SetVector<Value*> reached(globals.begin(), globals.end());
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (User* user : reached[i]->users()) {
        auto* global = dyn_cast<GlobalVariable>(user);
        if (!seen.contains(user) || isa<Function>(user) ||
            (global != nullptr && !global->isConstant() && !globals.contains(global)))
          continue;
        reached.insert(user);
        if (global == nullptr) continue;
        pointers.insert(global);
        globals.insert(global);
      }
    }
    return pointers;
  }
};

}  // namespace

Function* initialiser_of(const GlobalVariable& global) {
  const MDNode* mark = global.getMetadata(initialiser_mark);
  return mark != nullptr ? mdconst::dyn_extract_or_null<Function>(mark->getOperand(0)) : nullptr;
}

void mark_initialisers(Module& module, const std::vector<ConstantGlobal>& constants) {
  DenseMap<const Value*, Function*> initialisers;
  for (Function& function : module)
    if (function.getName().starts_with("__cxx_global_var_init"))
      for (const Value* subject : strip_initialiser(function)) initialisers[subject] = &function;

  LLVMContext& context = module.getContext();
  for (const auto& [parts, has_its_value] : constants) {
    if (has_its_value) {
      for (GlobalVariable* part : parts) part->setConstant(true);
      continue;
    }
    const auto subject = find_if(parts, [&](const GlobalVariable* part) { return initialisers.contains(part); });
    if (subject == parts.end()) continue;
    Function* initialiser = initialisers[*subject];
    for (GlobalVariable* part : parts)
      part->setMetadata(initialiser_mark, MDNode::get(context, ValueAsMetadata::get(initialiser)));
    // Diagnostics name the initialiser after its global.
    if (DISubprogram* scope = initialiser->getSubprogram())
      scope->replaceLinkageName(MDString::get(context, parts.front()->getName()));
  }
}

void localize_constants(Function& entry, SourceMap& sources) {
  Needs needs{sources};
  needs.collect(entry, {});
  if (needs.globals.empty()) return;
  const SmallPtrSet<GlobalVariable*, 8> pointers = needs.add_pointers();

  // After the locals, which have to stay in the first block when the calls are inlined.
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  // Whatever was constant in an initialiser is already in its global.
  for (GlobalVariable* global : needs.globals) {
    if (pointers.contains(global)) {
      builder.CreateAlignedStore(global->getInitializer(), global, global->getAlign());
      continue;
    }
    auto* start = new GlobalVariable(*entry.getParent(), global->getValueType(), true, GlobalValue::PrivateLinkage,
                                     global->getInitializer());
    builder.CreateMemCpy(global, MaybeAlign(), start, MaybeAlign(),
                         entry.getDataLayout().getTypeAllocSize(global->getValueType()));
  }
  SmallVector<CallInst*> calls;
  for (const auto& [initialiser, place] : needs.initialisers)
    calls.emplace_back(builder.CreateCall(initialiser))->setDebugLoc(place);
  // They are flat already. Nothing may be simplified yet, since some of those stores are to constants.
  for (CallInst* call : calls) {
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }

  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(needs.globals.begin(), needs.globals.end()), &entry);
  builder.SetInsertPoint(&entry.getEntryBlock(), entry.getEntryBlock().begin());
  for (GlobalVariable* global : needs.globals) {
    AllocaInst* copy = builder.CreateAlloca(global->getValueType());
    copy->setAlignment(std::max(copy->getAlign(), global->getAlign().valueOrOne()));
    global->replaceUsesWithIf(copy, [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &entry;
    });
  }
  flatten(entry, sources);
}

}  // namespace vcc::compiler
