// Where every field of a record gets the same operations, as the channels of a pixel do, the fields need not be sorted
// into vectors of their own. The operations then run on the vectors as they lie in memory.
//
//   interleave(r + 1, g + 1, b + 1), where r, g, b = deinterleave(rgb)    ->    rgb + 1
//
// A *bundle* is one value for each field.
#pragma once

#include "compiler/widen/access_methods.hpp"

namespace vcc::compiler {

using Bundle = llvm::SmallVector<llvm::Value*, 4>;
using GroupOf = llvm::function_ref<AccessGroup*(const llvm::Value*)>;

// If that saves shuffles, marks a group of stores and the groups of loads that feed it, and corrects their costs.
void choose_memory_order(AccessGroup& stores, GroupOf group_of, const Variances& variances);

Bundle stored_values(const AccessGroup& stores);

// Whether the bundle is the fields of this group, which may be null, in their order.
bool is_loaded_by(const Bundle& bundle, const AccessGroup* loads);

// Whether it is one operation on bundles of operands, all in `block`.
bool is_one_operation(const Bundle& bundle, const llvm::BasicBlock& block, const Variances& variances);

// The bundles of that operation's operands.
llvm::SmallVector<Bundle, 3> operands_of(const Bundle& bundle);

}  // namespace vcc::compiler
