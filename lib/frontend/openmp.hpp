// Rewrites OpenMP directives, as the preprocessor meets them, into the regions of include/vcc/detail/openmp.hpp.
// Only a loop's head changes, so its body is parsed where and as it stands:
//
//   #pragma omp parallel for reduction(+ : s)
//   for (int i = 0; i < n; ++i) BODY
//     ->    for (auto loop = omp::loop(...); loop.more();) with `s` = loop.part<0>(), `i` = loop.at(...): BODY
//
// Clang's own OpenMP would outline the body for libomp, and could read a file only as -fopenmp does.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace vcc::frontend {

struct Directives {
  bool translates = true;  // or else each loop runs in order, with a warning
  bool has_translated = false;
};

// Before the parser is made. `directives` must outlast the preprocessor.
void handle_openmp(clang::Preprocessor& preprocessor, Directives& directives);

}  // namespace vcc::frontend
