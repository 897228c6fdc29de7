// How much a function does, as a polynomial in the magnitudes of its inputs. The runtime uses the kernel's to keep
// small launches on the calling thread, and a target uses a region's to size its tasks. A wrong bound costs only time.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <vector>

#include "edf/artifact.hpp"

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace vcc::compiler {

struct WorkBound {
  struct Term {
    double factor = 0;
    llvm::SmallVector<llvm::Value*, 3> inputs;  // parameters of a body, or the entry's loads of argument slots
  };

  std::vector<Term> terms;
  bool certain = true;  // false if a loop's count depends on data, and a typical count stands in for it
};

// In scalar operations, nested regions included.
WorkBound work_bound(llvm::Function& function);

// The same, with room for the loops whose counts depend on data.
WorkBound likely_work(llvm::Function& function);

// The entry's bound, as an artifact records it.
std::optional<std::vector<edf::WorkTerm>> launch_work(llvm::Function& entry);

}  // namespace vcc::compiler
