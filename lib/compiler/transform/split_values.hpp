// Takes small structs, short vectors and complex numbers apart, however the host's calling convention packed them, so
// that each member can fill a vector of its own.
//
//   phi <2 x float>                     ->    two phis of float
//   phi i64 [x | y << 32]               ->    two phis of i32
//   memcpy(&out[i], &in[j], 12)         ->    three loads and three stores
#pragma once

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

void split_small_values(llvm::Function& function, Optimizer& optimizer);

// Where an aggregate is chosen, each member is. Nothing then needs the whole. True if there was one.
bool split_aggregates(llvm::Function& function, Optimizer& optimizer);

}  // namespace vcc::compiler
