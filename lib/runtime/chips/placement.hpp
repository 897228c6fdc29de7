// Which device each chip of a context gets.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/chips/rank_link.hpp"
#include "runtime/device/device.hpp"

namespace vcc::detail {

// `count` chips, which take the driver's devices in turn from `first`. Those that meet on `native` share out its cores.
std::vector<DeviceListing> share_out(const DeviceListing& first, int count);

// Among the ranks of one machine.
class Neighbours {
 public:
  // Every rank calls this.
  explicit Neighbours(RankLink& link);

  DeviceListing own_share(const DeviceListing& first) const;

 private:
  struct Place {
    int position = 0;
    int count = 0;
  };

  Place on_machine_;
  Place on_cores_;  // among those that may run on this rank's cores
};

}  // namespace vcc::detail
