// Lets control code go on without the result of a reduction, or of an earlier launch that is an argument. Such a value
// is *late*, and so is whatever plain arithmetic makes of it. Its *source* has a cell (edf::Host), and while that is
// not 0, the host computes with a number that means nothing.
//
//   a = rr / pq; parallel { x(i) += a * p(i) }    ->    the kernel begins: if (either has a cell) a = *rr / *pq
//
// A store, a `require` or a result that is late becomes a region of one iteration. A source that steers the control
// code, as a count does, is not late: the host waits for it.
#pragma once

#include <map>

#include "compiler/ir/closure.hpp"
#include "compiler/ir/optimizer.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler::gpu {

struct Deferral {
  // The captures that may be late. The closure takes the address of each, and replaces those that are.
  llvm::SmallVector<unsigned> captures;
  Closure replace;

  llvm::Value* cell = nullptr;  // of a reduction that the host does not wait for: the local that takes its cell
};

struct LateValues {
  std::map<const llvm::CallInst*, Deferral> regions;
  std::vector<std::size_t> slots;  // of the arguments
};

// Each reduction that the device can merge gets a total of whole words, which nothing else uses.
LateValues defer_late_values(llvm::Function& entry, const edf::Signature& signature, Optimizer& optimizer);

}  // namespace vcc::compiler::gpu
