// One block of a device's memory, in which the program places tensors itself.
#pragma once

#include <map>

#include "runtime/memory/buffer.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

class Arena {
 public:
  explicit Arena(DeviceMemory& memory) : memory_(memory) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Throws vcc::Error if the place is outside the arena, misaligned, or part of a tensor that is still in use.
  BufferRef place(std::uint64_t offset, std::uint64_t bytes, Index cell_size);

 private:
  // The tensor that overlaps this range, as text, or nothing.
  std::string occupant(std::uint64_t begin, std::uint64_t end) const;

  DeviceMemory& memory_;
  ForkSafeMutex mutex_;
  VccAddress base_ = 0;  // allocated at the first use
  std::uint64_t bytes_ = 0;
  std::map<std::uint64_t, std::uint64_t> ends_;  // by beginning
};

}  // namespace vcc::detail
