// Makes a region of each plain loop whose trips are proved independent. Where the proof rests on what only the running
// code can tell, a test comes first, and a copy of the loop runs in order if that fails.
//
//   for (i < h) for (j < w) y[i * pitch + j] = ...
//     ->    if (w <= pitch) region(h) { region(w) { ... } } else the loops as they were
#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/ir/optimizer.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// By the loops' locations.
struct PlainLoopFates {
  std::map<std::string, std::string> parallel;  // what was tested first, if anything
  std::map<std::string, std::string> in_order;  // why
};

// With `disjoint_tensors`, no tensor that is written overlaps another. With `has_few_threads`, each can have a copy of
// an array.
PlainLoopFates parallelise_loops(llvm::Function& entry, const edf::Signature& signature, bool disjoint_tensors,
                                 bool has_few_threads, Optimizer& optimizer);

}  // namespace vcc::compiler
