// A lambda that takes its index as an `int` truncates it, and extends it again for each address. No analysis sees
// through that, since it may wrap. This takes it out where the region's count shows that it does not.
//
//   a[sext(trunc(i) + 1)]    ->    a[i + 1]
#pragma once

#include <set>

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// With `may_assume`, an argument slot that a count follows from is taken to be short (edf::is_short), if that helps.
// Returns those slots.
std::set<std::size_t> unwrap_indices(llvm::Function& entry, bool may_assume, Optimizer& optimizer);

}  // namespace vcc::compiler
