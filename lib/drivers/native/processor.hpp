// What this machine's processor can run.
#pragma once

#include <string>
#include <vector>

namespace vcc::native {

// The levels that both the processor and the operating system support, best first. VCC_CPU_LEVEL caps them.
std::vector<const char*> supported_levels();

// A digest of every instruction set that the processor and the operating system offer.
std::string processor_features();

}  // namespace vcc::native
