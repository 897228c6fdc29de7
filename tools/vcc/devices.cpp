// vcc devices
#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "edf/json.hpp"
#include "runtime/device/device.hpp"
#include "support/text.hpp"

namespace vcc::cli {
namespace {

edf::Json as_json(const detail::DeviceListing& device, bool is_default) {
  if (!device.absent.empty()) return {{"name", device.name}, {"present", false}, {"reason", device.absent}};
  return {{"name", device.name},
          {"present", true},
          {"default", is_default},
          {"model", device.info.model},
          {"target", device.info.target != nullptr ? edf::Json(device.info.target) : edf::Json()},
          {"levels", device.levels()},
          {"cores", device.info.cores},
          {"memory_bytes", device.info.memory_bytes},
          {"emulated", (device.info.flags & VCC_DEVICE_EMULATED) != 0}};
}

std::string describe(const detail::DeviceListing& device, bool is_default) {
  if (!device.absent.empty()) return "absent: " + device.absent;
  std::vector<std::string> facts{device.info.model};
  if (!device.levels().empty())
    facts.insert(facts.end(), {counted(device.info.cores, "thread"), device.levels().front()});
  facts.push_back(byte_size(device.info.memory_bytes));
  if ((device.info.flags & VCC_DEVICE_EMULATED) != 0) facts.emplace_back("emulated");
  return join(facts, ", ") + (is_default ? " (default)" : "");
}

}  // namespace

int devices_command(bool json) {
  // If a setting leaves no default, the list is what the user needs in order to mend it.
  std::string default_name;
  int status = 0;
  try {
    default_name = detail::find_device("").name;
  } catch (const std::exception& error) {
    std::cerr << "vcc: error: " << error.what() << '\n';
    status = 1;
  }
  edf::Json all = edf::Json::array();
  for (const detail::DeviceListing& device : detail::list_devices()) {
    all.push_back(as_json(device, device.name == default_name));
    if (!json)
      std::cout << std::left << std::setw(9) << device.name << ' ' << describe(device, device.name == default_name)
                << '\n';
  }
  if (json) std::cout << edf::dump({{"devices", all}}, 2) << '\n';
  return status;
}

}  // namespace vcc::cli
