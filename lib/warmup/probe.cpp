#include "warmup/probe.hpp"

#include <deque>

#include "edf/json.hpp"
#include "runtime/device/driver_list.hpp"
#include "runtime/program/built_targets.hpp"
#include "support/contain.hpp"

namespace vcc::warmup {
namespace {

using edf::Json;

constexpr double timeout = 120;

Json optional_text(const char* text) { return text != nullptr ? Json(text) : Json(); }

const char* lasting(const Json& text) {
  static std::deque<std::string> texts;
  return text.is_null() ? nullptr : texts.emplace_back(text).c_str();
}

}  // namespace

detail::DeviceListing probe_device(std::string_view name, const fs::path& folder) {
  // Loaded first, so that each has one address in both processes.
  detail::list_drivers();
  const auto describe = [&] {
    const detail::DeviceListing device =
        detail::find_device(name, [&](std::string_view target) { return detail::is_built_for(target, {folder}); });
    const VccDeviceInfo& info = device.info;
    return edf::dump({device.name, reinterpret_cast<std::uintptr_t>(device.driver), device.index, device.first_core,
                      info.model, optional_text(info.target), device.levels(), info.memory_bytes, info.cores,
                      info.pointer_bits, info.flags, info.preference, optional_text(info.features)});
  };
  const Json found = edf::parse(contained(describe, timeout));

  static std::deque<std::vector<const char*>> lists;
  std::vector<const char*>& levels = lists.emplace_back();
  for (const Json& level : found[6]) levels.push_back(lasting(level));
  levels.push_back(nullptr);
  return {.name = found[0],
          .driver = reinterpret_cast<const VccDriver*>(found[1].get<std::uintptr_t>()),
          .index = found[2],
          .info = {lasting(found[4]), lasting(found[5]), levels.data(), found[7], found[8], found[9], found[10],
                   found[11], lasting(found[12])},
          .absent = {},
          .first_core = found[3]};
}

}  // namespace vcc::warmup
