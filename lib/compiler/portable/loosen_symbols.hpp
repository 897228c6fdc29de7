// Lets the linker take from a parsed file only what a kernel reaches, and lets the inliner see all of that.
#pragma once

#include <llvm/IR/Module.h>

namespace vcc::compiler {

void loosen_symbols(llvm::Module& module);

}  // namespace vcc::compiler
