// Replaces <cmath> calls, and the intrinsics that no instruction computes, with inlined code from lib/math. A
// vectorizer can widen that code, and it gives the same results on every machine.
//
//   call float @llvm.exp.f32(float %x)    ->    about fifteen arithmetic instructions
//
// A call that may be approximated gets the shorter form, where there is one.
#pragma once

#include <climits>

namespace llvm {
class Module;
}

namespace vcc::compiler {

class Optimizer;

struct MathOptions {
  bool has_fma = false;    // llvm.fma is one instruction
  bool has_scale = false;  // so is x * 2^n
  // A function that would grow past this calls the library's functions instead.
  unsigned most_inlined_instructions = UINT_MAX;
};

void link_math(llvm::Module& module, const MathOptions& options, Optimizer& optimizer);

}  // namespace vcc::compiler
