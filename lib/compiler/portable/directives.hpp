// Answers the markers of include/vcc/detail/openmp.hpp, once it is known which parallel loops each lies in.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/ir/diagnostic.hpp"

namespace vcc::compiler {

class SourceMap;

// Returns a warning for each directive or clause that keeps a loop in order.
std::vector<Diagnostic> settle_directives(llvm::Function& entry, SourceMap& sources);

}  // namespace vcc::compiler
