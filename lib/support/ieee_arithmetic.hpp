// The state of the processor that compiled code expects.
#pragma once

#include <cstdint>

namespace vcc {

// Rounds to nearest and keeps subnormals for the length of a scope, whatever the program has set. Otherwise a result
// would depend on which thread computed it.
class IeeeArithmetic {
 public:
  IeeeArithmetic();
  IeeeArithmetic(const IeeeArithmetic&) = delete;
  IeeeArithmetic& operator=(const IeeeArithmetic&) = delete;
  ~IeeeArithmetic();

 private:
  std::uint64_t saved_;
};

}  // namespace vcc
