#include "drivers/gpu/allocations.hpp"

#include <algorithm>
#include <mutex>

namespace vcc::gpu {

void Allocations::add(Allocation own) {
  const std::lock_guard lock(mutex_);
  ends_[own.begin] = own.end;
}

void Allocations::remove(VccAddress begin) {
  const std::lock_guard lock(mutex_);
  ends_.erase(begin);
}

void Allocations::add_borrowed(Allocation range) {
  const std::lock_guard lock(mutex_);
  borrowed_.insert(range);
}

void Allocations::remove_borrowed(Allocation range) {
  const std::lock_guard lock(mutex_);
  borrowed_.extract(range);
}

Allocation Allocations::at(VccAddress address) {
  const std::lock_guard lock(mutex_);
  if (const auto after = ends_.upper_bound(address); after != ends_.begin() && address < std::prev(after)->second)
    return {std::prev(after)->first, std::prev(after)->second};
  Allocation joined;
  for (const Allocation& range : borrowed_) {
    if (range.begin < joined.end) {
      joined.end = std::max(joined.end, range.end);
    } else if (range.begin <= address) {
      joined = range;
    }
  }
  return address < joined.end ? joined : Allocation{};
}

}  // namespace vcc::gpu
