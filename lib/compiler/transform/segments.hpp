// Runs a region as three, for a loop whose trips are independent but for one, its *pivot*.
//
//   for (i < n) a[i] -= a[k]    ->    region(i < k); region(i == k); region(i > k)
#pragma once

#include "compiler/ir/region.hpp"

namespace vcc::compiler {

// The region has one index, and is no reduction. The pivot may be outside its count.
void run_in_segments(const Region& region, llvm::Value* pivot);

}  // namespace vcc::compiler
