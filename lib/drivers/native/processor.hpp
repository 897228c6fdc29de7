// What this machine's processor can run, and the state that compiled code expects of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vcc::native {

// The levels that both the processor and the operating system support, best first. VCC_CPU_LEVEL caps them.
std::vector<const char*> supported_levels();

// A digest of every instruction set that the processor and the operating system offer.
std::string processor_features();

// VCC_THREADS, or the cores that this process may use.
unsigned thread_count();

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

// Tells the core that it is waiting in a loop.
void spin_pause();

}  // namespace vcc::native
