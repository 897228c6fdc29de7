#include "runtime/tune/spy_driver.hpp"

#include <vcc/dry_run.hpp>

#include <map>

#include "runtime/device/device.hpp"
#include "runtime/tune/rehearsal.hpp"

namespace vcc::test {
namespace {

const VccDriver& native() {
  static const VccDriver& driver = *detail::find_device("native").driver;
  return driver;
}

std::map<VccModule*, std::vector<std::string>> variants;

// Only runs take time, so a race ends the same way on any machine.
double simulated_seconds = 0;
constexpr double seconds_per_run = 0.0005;

VccStatus load(VccDevice* device, const VccImage* image, VccModule** module, VccMessage* why) {
  const VccStatus status = native().load(device, image, module, why);
  variants[*module].clear();
  for (std::uint32_t i = 0; i < image->entry_count; ++i) {
    const std::string symbol = image->entries[i];
    variants[*module].push_back(symbol.substr(symbol.rfind('.') + 1));
  }
  return status;
}

VccStatus run(VccDevice* device, VccModule* module, std::uint32_t entry, const VccLaunch* launch, VccMessage* why) {
  const std::string& variant = spy().runs.emplace_back(variants[module][entry]);
  spy().ran_while_skipping |= launch_mode() == LaunchMode::Skip;
  simulated_seconds += (spy().favoured.empty() || variant == spy().favoured ? 1 : 1.5) * seconds_per_run;
  if (variant == spy().idle) return VCC_OK;
  return native().run(device, module, entry, launch, why);
}

}  // namespace

Spy& spy() {
  static const VccDriver driver = [] {
    detail::race_clock = [] { return simulated_seconds; };
    VccDriver copy = native();
    copy.name = "spy";
    copy.load = load;
    copy.run = run;
    return copy;
  }();
  VccMessage why;
  [[maybe_unused]] static const VccStatus registered = vcc_register_driver(&driver, &why);
  static Spy state;
  return state;
}

}  // namespace vcc::test
