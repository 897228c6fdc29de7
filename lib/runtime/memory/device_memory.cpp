#include "runtime/memory/device_memory.hpp"

#include "drivers/builtin.hpp"

namespace vcc::detail {
namespace {

Settings settings_on(const DeviceListing& device, Settings settings) {
  if (device.driver == &drivers::native()) settings.threads = device.info.cores;
  return settings;
}

}  // namespace

DeviceMemory::DeviceMemory(const DeviceListing& device, const Settings& settings, std::shared_ptr<Queue> queue)
    : Owner(device.name, settings_on(device, settings), std::move(queue)), device_(device) {
  if (device.driver->allocate != drivers::cpu().allocate)
    own_pool_.emplace([this](std::uint64_t bytes) { return device_.allocate(bytes); },
                      [this](Pool::Block block) { device_.free(block.address, block.bytes); });
}

}  // namespace vcc::detail
