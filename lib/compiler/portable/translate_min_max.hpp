// Plain IR for x86's floating-point minimum and maximum. The other everyday operations of <xmmintrin.h> are plain IR
// already, so these two were all that tied a library of short vectors, such as Eigen, to that processor.
//
//   _mm_max_ps(a, b),  asm("maxps %1, %0" : "+x"(a) : "x"(b))    ->    a > b ? a : b
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

void translate_min_max(llvm::Module& module);

}  // namespace vcc::compiler
