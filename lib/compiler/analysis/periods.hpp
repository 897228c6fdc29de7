// Patterns in values that do not step evenly from lane to lane.
//
//   x / 2    repeats after 2 lanes, 1 higher
//   x % 3    repeats after 3 lanes
//   x & m    likely steps by 1, for a mask m that all lanes share
#pragma once

#include "compiler/analysis/variance.hpp"

namespace vcc::compiler {

inline constexpr unsigned longest_period = 8;

// Each lane's value is `step` more than that of the lane `lanes` before it.
struct Period {
  unsigned lanes;
  std::int64_t step;
};

// It holds if all lanes are active.
std::optional<Period> period_of(const llvm::Value* value, const Variances& variances);

// A guess at the stride of an address, which is worth a test at run time. It is 0 for one that a loop finds by
// following links in memory, since neighbouring lanes tend to follow the same.
std::optional<std::int64_t> likely_stride(const llvm::Value* address, const Variances& variances);

}  // namespace vcc::compiler
