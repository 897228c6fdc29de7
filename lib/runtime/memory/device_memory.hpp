// One open device, as the owner of buffers.
#pragma once

#include <optional>

#include "edf/kernel_name.hpp"
#include "runtime/device/device.hpp"
#include "runtime/memory/owner.hpp"
#include "runtime/memory/pool.hpp"

namespace vcc::detail {

class DeviceMemory : public Owner {
 public:
  DeviceMemory(const DeviceListing& device, const Settings& settings, std::shared_ptr<Queue> queue);

  const Device& device() const { return device_; }
  Pool& pool() { return own_pool_ ? *own_pool_ : Pool::host(); }

  // A skipped launch that should have written shared memory since the last sync().
  std::atomic<const edf::KernelName*> skipped_sharer{nullptr};

 private:
  Device device_;
  std::optional<Pool> own_pool_;
};

}  // namespace vcc::detail
