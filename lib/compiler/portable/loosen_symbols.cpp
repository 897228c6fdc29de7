#include "compiler/portable/loosen_symbols.hpp"

namespace vcc::compiler {

void loosen_symbols(llvm::Module& module) {
  // The linker would copy these lists into every kernel, with all that they name.
  for (llvm::GlobalVariable& global : make_early_inc_range(module.globals()))
    if (global.hasAppendingLinkage()) global.eraseFromParent();
  // The linker takes a comdat whole, and an alias hides a body from the inliner.
  for (llvm::GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  module.setModuleInlineAsm("");
}

}  // namespace vcc::compiler
