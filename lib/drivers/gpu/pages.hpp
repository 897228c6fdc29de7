// Control code's view of device memory: a cache of pages on the host, so that a loop over cells costs few copies.
// Pages start small and grow, and the first few writes fetch nothing, so that a single cell costs little too.
#pragma once

#include <map>
#include <vector>

#include "drivers/gpu/device.hpp"

namespace vcc::gpu {

class Pages {
 public:
  explicit Pages(Device& device) : device_(device) {}

  // These throw vcc::Error for an address outside the device's allocations.
  void read(void* to, VccAddress from, std::uint64_t bytes);
  void write(VccAddress to, const void* from, std::uint64_t bytes);
  std::string read_text(VccAddress from);

  // Writes back what has changed, and forgets all, before the device may use that memory.
  void flush();

 private:
  struct Page {
    VccAddress begin;
    std::vector<char> bytes;
    std::size_t first_changed = SIZE_MAX;
    std::size_t last_changed = 0;

    bool holds(VccAddress address) const { return address - begin < bytes.size(); }
  };

  Page* find(VccAddress address);
  Page& page_at(VccAddress address);
  Allocation gap_at(VccAddress address) const;
  void write_back();

  Device& device_;
  std::map<VccAddress, Page> pages_;
  Page* recent_ = nullptr;
  unsigned misses_ = 0;  // since the last flush
};

}  // namespace vcc::gpu
