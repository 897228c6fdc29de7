#include "compiler/transform/link_imports.hpp"

#include <llvm/IR/Module.h>

#include "compiler/ir/bitcode.hpp"
#include "support/embedded_file.hpp"

VCC_EMBED_FILE(imports_bitcode, "imports.bc")

namespace vcc::compiler {

using namespace llvm;

void link_imports(Module& module) {
  auto library = read_bitcode_lazily(imports_bitcode(), module.getContext());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  SmallPtrSet<Function*, 16> own;
  for (Function& function : module)
    if (!function.isDeclaration()) own.insert(&function);
  link_needed(module, std::move(library));
  for (Function& function : module) {
    if (function.isDeclaration() || own.contains(&function)) continue;
    // Under its own name, LLVM would take it for the device's, whose sizes may be 32 bits.
    function.setName("vcc.import." + function.getName().str());
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setAttributes({});
    function.addFnAttr(Attribute::NoUnwind);
    function.addFnAttr("no-builtins");
  }
}

}  // namespace vcc::compiler
