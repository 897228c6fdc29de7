#include "passes/pipeline.hpp"

#include <llvm/IR/Module.h>

#include "passes/builtins.hpp"
#include "passes/check_body.hpp"
#include "passes/flatten.hpp"
#include "passes/instrument.hpp"
#include "passes/isolate.hpp"
#include "passes/localize_constants.hpp"
#include "passes/lower_exceptions.hpp"
#include "passes/optimizer.hpp"
#include "passes/outline_regions.hpp"
#include "passes/reuse_products.hpp"
#include "passes/source_map.hpp"
#include "passes/specialize.hpp"
#include "passes/translate_min_max.hpp"

namespace vcc::passes {

void prepare_unit(llvm::Module& module, const std::vector<ConstantGlobal>& constants) {
  lower_exceptions(module);
  translate_min_max(module);
  mark_initialisers(module, constants);
  // The linker would copy these lists into every kernel, with all that they name.
  for (llvm::GlobalVariable& global : make_early_inc_range(module.globals()))
    if (global.hasAppendingLinkage()) global.eraseFromParent();
  // The linker takes a comdat whole, and an alias hides a body from the inliner.
  for (llvm::GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  module.setModuleInlineAsm("");
}

std::vector<Diagnostic> make_portable(llvm::Module& module, const edf::Signature& signature, SourceMap& sources,
                                      bool checked) {
  llvm::Function& entry = entry_of(module);
  if (checked) prepare_checks(module);
  flatten(entry, sources);
  localize_constants(entry, sources);
  check_body(entry, sources);
  std::vector<Diagnostic> warnings = check_regions(entry, sources);
  isolate(module);
  sources.compact(module);
  verify(module, "flattening");
  unify_axes(entry, signature);
  if (checked) {
    instrument(entry, signature);
  } else {
    outline_regions(entry);
  }
  verify(module, "outlining");

  Optimizer optimizer;
  simplify_kernel(entry, optimizer);
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) reuse_products(function);
  optimizer.run(module, "function(adce),globaldce,strip-dead-prototypes");
  verify(module, "simplifying");
  return warnings;
}

}  // namespace vcc::passes
