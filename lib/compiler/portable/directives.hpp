// Answers the markers of include/vcc/detail/device.hpp and openmp.hpp, once it is known which parallel loops each lies
// in.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/ir/diagnostic.hpp"

namespace vcc::compiler {

class SourceMap;

// Has omp_get_thread_num(), whether it is OpenMP's or the program's stub, give 0 and keep the loops around it in order.
void define_thread_number(llvm::Module& module);

// Returns a warning for each directive or clause that keeps a loop in order.
std::vector<Diagnostic> settle_directives(llvm::Function& entry, SourceMap& sources);

}  // namespace vcc::compiler
