// Where a device's memory is: what the driver has allocated, and what it has borrowed.
#pragma once

#include <vcc/driver.h>

#include <map>
#include <set>

#include "support/fork_safe_mutex.hpp"

namespace vcc::gpu {

struct Allocation {
  VccAddress begin = 0;
  VccAddress end = 0;

  auto operator<=>(const Allocation&) const = default;
};

class Allocations {
 public:
  void add(Allocation own);
  void remove(VccAddress begin);

  // These may overlap any other.
  void add_borrowed(Allocation range);
  void remove_borrowed(Allocation range);

  // Empty if nothing holds the address. Borrowed ranges that overlap count as one.
  Allocation at(VccAddress address);

 private:
  ForkSafeMutex mutex_;
  std::map<VccAddress, VccAddress> ends_;
  std::multiset<Allocation> borrowed_;
};

}  // namespace vcc::gpu
