// For a device with no C library: gives bodies, from lib/math/imports.cpp, to the functions that `native` takes from
// the process.
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

// They may call <cmath>, so this comes before link_math.
void link_imports(llvm::Module& module);

}  // namespace vcc::compiler
