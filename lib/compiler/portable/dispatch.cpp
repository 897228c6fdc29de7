#include "compiler/portable/dispatch.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The lowest bit of a pointer to a member function says that it is virtual, and LLVM may know a function's alignment.
constexpr std::uint64_t number_step = 16;

bool is_virtual_table(const Value* value) { return isa<GlobalVariable>(value) && value->getName().starts_with("_ZTV"); }

Function* function_in(Value* constant) { return dyn_cast<Function>(constant->stripPointerCastsAndAliases()); }

// Which of a class's virtual functions it calls.
std::optional<std::size_t> virtual_slot(CallInst& call) {
  auto* entry = dyn_cast<LoadInst>(call.getCalledOperand());
  if (entry == nullptr) return std::nullopt;
  std::int64_t offset = 0;
  const Value* table = GetPointerBaseWithConstantOffset(entry->getPointerOperand(), offset, call.getDataLayout());
  const MDNode* type = isa<LoadInst>(table) ? cast<LoadInst>(table)->getMetadata(LLVMContext::MD_tbaa) : nullptr;
  if (type == nullptr || !type->isTBAAVtableAccess() || offset < 0) return std::nullopt;
  return static_cast<std::size_t>(offset) / call.getDataLayout().getPointerSize();
}

std::vector<Function*> targets_of(CallInst& call) {
  const std::optional<std::size_t> slot = virtual_slot(call);
  SmallPtrSet<const Function*, 8> in_slot;
  for (GlobalVariable& tables : call.getModule()->globals()) {
    if (!slot || !is_virtual_table(&tables) || !tables.hasInitializer()) continue;
    for (Value* table : tables.getInitializer()->operands()) {
      // Offsets and the type's information come before the functions.
      const auto entries = cast<User>(table)->operands();
      const auto* first = find_if(entries, [](Value* entry) { return function_in(entry) != nullptr; });
      if (static_cast<std::size_t>(entries.end() - first) > *slot) in_slot.insert(function_in(first[*slot]));
    }
  }
  std::vector<Function*> targets;
  for (Function& function : *call.getModule())
    if (function.getFunctionType() == call.getFunctionType() && !function.isVarArg() &&
        (slot ? in_slot.contains(&function) : function.hasAddressTaken()) && !function.getName().starts_with("__cxa_"))
      targets.push_back(&function);
  return targets;
}

}  // namespace

Function* Dispatchers::dispatcher_for(CallInst& call, const std::vector<Function*>& targets) {
  Function*& dispatcher = dispatchers_[targets];
  if (dispatcher != nullptr) return dispatcher;
  Builder builder(call.getContext());
  SmallVector<Type*> parameters(call.getFunctionType()->params());
  parameters.push_back(builder.getPtrTy());
  dispatcher = start_function(builder, *call.getModule(), "a call through a pointer", call.getType(), parameters);
  Values arguments = parameters_of(*dispatcher);
  BasicBlock* unknown = BasicBlock::Create(call.getContext(), "", dispatcher);
  SwitchInst* choice =
      builder.CreateSwitch(builder.CreatePtrToInt(arguments.pop_back_val(), builder.getInt64Ty()), unknown);
  for (Function* target : targets) {
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "", dispatcher));
    choice->addCase(builder.getInt64(numbers_.try_emplace(target, number_step * (numbers_.size() + 1)).first->second),
                    builder.GetInsertBlock());
    CallInst* direct = builder.CreateCall(target, arguments);
    direct->setAttributes(target->getAttributes().removeFnAttributes(call.getContext()));
    call.getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(direct);
  }
  builder.SetInsertPoint(unknown);
  emit_failure(builder, "the kernel calls through a pointer that leads to no function");
  builder.CreateUnreachable();
  return dispatcher;
}

bool Dispatchers::redirect_calls(Function& function) {
  return replace_instructions(function, [&](Builder& builder, Instruction& instruction) -> Value* {
    auto* call = dyn_cast<CallInst>(&instruction);
    const std::vector<Function*> targets =
        call != nullptr && call->isIndirectCall() ? targets_of(*call) : std::vector<Function*>();
    if (targets.empty()) return nullptr;
    Values arguments(call->args());
    arguments.push_back(call->getCalledOperand());
    return builder.CreateCall(dispatcher_for(*call, targets), arguments);
  });
}

bool Dispatchers::contains(const Function& function) const {
  return is_contained(make_second_range(dispatchers_), &function);
}

void Dispatchers::number_targets() {
  for (const auto& [target, number] : numbers_) {
    Constant* address =
        ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(target->getContext()), number), target->getType());
    for (GlobalAlias& alias : make_early_inc_range(target->getParent()->aliases())) {
      if (alias.getAliaseeObject() != target) continue;
      alias.replaceAllUsesWith(target);
      alias.eraseFromParent();
    }
    target->replaceUsesWithIf(address, [](Use& use) {
      return !isa<CallBase>(use.getUser()) || !cast<CallBase>(use.getUser())->isCallee(&use);
    });
  }
}

}  // namespace vcc::compiler
