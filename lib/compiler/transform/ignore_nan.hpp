// Under --fast-math, reduce_max and reduce_min need not propagate NaN, and are then one instruction. The tests for NaN
// that the user wrote stay.
#pragma once

namespace llvm {
class Module;
}

namespace vcc::compiler {

void ignore_nan_in_extremes(llvm::Module& module);

}  // namespace vcc::compiler
