// Makes one region of two that are perfectly nested, so that both spellings of a nest get the same schedule.
//
//   parallel_for(n, [&](i) { row = a + i * m; parallel_for(m, [&](j) { row[j] = 0; }); })
//     ->    parallel_for(n, m, [&](i, j) { row = a + i * m; row[j] = 0; })
//
// What the outer body computes first is then computed by every iteration, so it may read only what they leave alone.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/ir/optimizer.hpp"

namespace vcc::compiler {

// After add_alias_scopes. Returns the locations of the loops that became an index of another.
std::vector<std::string> collapse_nests(llvm::Function& entry, Optimizer& optimizer);

}  // namespace vcc::compiler
