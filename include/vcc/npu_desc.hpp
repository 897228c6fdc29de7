// A device by its parts.
#pragma once

#include <vcc/error.hpp>

#include <span>
#include <string>
#include <string_view>

namespace vcc {

// Context ctx{NpuDesc{.driver = "hexagon", .chip = 1, .first_core = 2, .cores = 2}};
struct NpuDesc {
  std::string_view driver;
  unsigned chip = 0;
  unsigned first_core = 0;
  unsigned cores = 0;  // 0 for all from the first

  // As Context and VCC_DEVICE take it: "hexagon:1/2-3".
  std::string name() const {
    std::string text = std::string(driver) + ':' + std::to_string(chip);
    if (first_core == 0 && cores == 0) return text;
    return text + '/' + std::to_string(first_core) + '-' +
           (cores == 0 ? "" : std::to_string(first_core + (cores - 1ULL)));
  }

  // Of a context's chips: "hexagon:0,hexagon:1".
  static std::string names(std::span<const NpuDesc> chips) {
    if (chips.empty()) throw Error("a context needs at least one chip");
    std::string text = chips.front().name();
    for (const NpuDesc& chip : chips.subspan(1)) text += ',' + chip.name();
    return text;
  }
};

}  // namespace vcc
