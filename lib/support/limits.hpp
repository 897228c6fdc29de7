// What this process may use of the machine.
#pragma once

#include <cstdint>

#include "support/files.hpp"

namespace vcc {

// Those of this thread's affinity mask.
unsigned allowed_cores();

// The same, capped by the cgroup's CPU quota. `root` holds proc/ and sys/.
unsigned usable_cores(const fs::path& root = "/");

// Memory and swap together, capped by the cgroup's limits.
std::uint64_t usable_memory();
std::uint64_t usable_memory(std::uint64_t memory, std::uint64_t swap, const fs::path& root);

}  // namespace vcc
