// Which parts of the device's memory are in use. The host keeps this, so that allocating never waits for a kernel.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "support/fork_safe_mutex.hpp"

namespace vcc::hexagon {

class Heap {
 public:
  Heap(std::uint64_t begin, std::uint64_t bytes) : gaps_{{begin, bytes}} {}

  std::optional<std::uint64_t> allocate(std::uint64_t bytes);
  void free(std::uint64_t address, std::uint64_t bytes);
  std::uint64_t free_bytes();

 private:
  ForkSafeMutex mutex_;
  std::map<std::uint64_t, std::uint64_t> gaps_;  // sizes by address; no two touch
};

}  // namespace vcc::hexagon
