// Tensor memory in this process.
#pragma once

#include <cstdint>

namespace vcc {

// Aligned to 64 bytes. Throws vcc::Error once the live total would pass the machine's memory: Linux would grant the
// request, and kill the process when the pages are touched.
void* allocate_host_memory(std::uint64_t bytes);

void free_host_memory(void* address, std::uint64_t bytes) noexcept;

}  // namespace vcc
