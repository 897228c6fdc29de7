// --fast-math for the kernel's own arithmetic, which may then be reordered and approximated. The math library's must
// not be, so link_math comes later.
#pragma once

namespace llvm {
class Module;
}

namespace vcc::passes {

void relax_arithmetic(llvm::Module& module);

}  // namespace vcc::passes
