#include "compiler/portable/isolate.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral type_prefix = "_ZTI";

// Nothing calls or reads it, but its address may be stored and compared.
void replace_with_token(GlobalValue& global) {
  Type* byte = Type::getInt8Ty(global.getContext());
  global.replaceAllUsesWith(
      new GlobalVariable(*global.getParent(), byte, true, GlobalValue::PrivateLinkage, Constant::getNullValue(byte)));
}

// That of a built-in type lies in the host's library. All that can be read of it is the name, which its symbol spells.
void define_type_information(GlobalVariable& declared) {
  Module& module = *declared.getParent();
  Constant* text = ConstantDataArray::getString(module.getContext(), declared.getName().drop_front(type_prefix.size()));
  auto* name = new GlobalVariable(module, text->getType(), true, GlobalValue::PrivateLinkage, text);
  declared.replaceInitializer(ConstantStruct::getAnon({Constant::getNullValue(name->getType()), name}));
  declared.setConstant(true);
  declared.setAlignment(module.getDataLayout().getPointerABIAlignment(0));
}

bool is_called_by(const Function& function, const Function& entry) {
  return any_of(function.uses(), [&](const Use& use) {
    const auto* call = dyn_cast<CallBase>(use.getUser());
    return call != nullptr && call->isCallee(&use) && call->getFunction() == &entry;
  });
}

// These hints have done their work, and each would be one more case in every later pass.
bool is_spent_hint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call != nullptr && call->use_empty() &&
         is_contained({Intrinsic::experimental_noalias_scope_decl, Intrinsic::assume, Intrinsic::invariant_start,
                       Intrinsic::var_annotation},
                      call->getIntrinsicID());
}

}  // namespace

void isolate(Module& module) {
  Function& entry = entry_of(module);
  for (Function& function : module)
    if (&function != &entry && !function.isDeclaration()) function.deleteBody();
  for (Function& function : module) {
    function.setComdat(nullptr);
    if (&function != &entry && !function.use_empty() && !is_called_by(function, entry)) replace_with_token(function);
    for (const char* tie : {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"})
      function.removeFnAttr(tie);
  }
  for (GlobalVariable& global : module.globals()) {
    global.clearMetadata();
    global.setComdat(nullptr);
    global.setSection("");
    if (global.isDeclaration() && global.getName().starts_with(type_prefix)) define_type_information(global);
    if (global.isDeclaration()) {
      if (!global.use_empty()) replace_with_token(global);
    } else {
      global.setVisibility(GlobalValue::DefaultVisibility);
      global.setLinkage(GlobalValue::PrivateLinkage);
      global.setName("");
    }
  }
  for (GlobalAlias& alias : module.aliases()) alias.setLinkage(GlobalValue::PrivateLinkage);

  entry.setAttributes({});
  entry.addFnAttr(Attribute::NoUnwind);
  for (const unsigned slots : {1U, 2U}) entry.addParamAttr(slots, Attribute::NoAlias);
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    if (is_spent_hint(instruction)) instruction.eraseFromParent();
  }
  if (Function* fail = module.getFunction(fail_name)) {
    for (const auto attribute : {Attribute::NoReturn, Attribute::NoUnwind, Attribute::Cold}) fail->addFnAttr(attribute);
  }
  if (Function* allocate = module.getFunction(allocate_name)) allocate->addRetAttr(Attribute::NoAlias);

  Optimizer().run(module, "function(lower-constant-intrinsics),globaldce,strip-dead-prototypes");
  module.getComdatSymbolTable().clear();
  module.setSourceFileName("kernel");
  module.setModuleIdentifier("kernel");
  for (NamedMDNode& node : make_early_inc_range(module.named_metadata()))
    if (node.getName() != "llvm.dbg.cu") module.eraseNamedMetadata(&node);
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

}  // namespace vcc::compiler
