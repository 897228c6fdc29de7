#include "drivers/hexagon/heap.hpp"

#include <algorithm>

namespace vcc::hexagon {
namespace {

constexpr std::uint64_t vector_bytes = 128;

std::uint64_t in_whole_vectors(std::uint64_t bytes) { return (bytes + vector_bytes - 1) / vector_bytes * vector_bytes; }

}  // namespace

std::optional<std::uint64_t> Heap::allocate(std::uint64_t bytes) {
  const std::uint64_t size = in_whole_vectors(bytes);
  const std::lock_guard lock(mutex_);
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= size; });
  if (gap == gaps_.end()) return std::nullopt;
  const auto [address, room] = *gap;
  gaps_.erase(gap);
  if (room > size) gaps_.emplace(address + size, room - size);
  return address;
}

void Heap::free(std::uint64_t address, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto join_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == gaps_.end() || gap->first + gap->second != next->first) return;
    gap->second += next->second;
    gaps_.erase(next);
  };
  const auto gap = gaps_.emplace(address, in_whole_vectors(bytes)).first;
  join_next(gap);
  if (gap != gaps_.begin()) join_next(std::prev(gap));
}

std::uint64_t Heap::free_bytes() {
  const std::lock_guard lock(mutex_);
  std::uint64_t total = 0;
  for (const auto& [address, size] : gaps_) total += size;
  return total;
}

}  // namespace vcc::hexagon
