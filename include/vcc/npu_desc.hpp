// A device by its parts.
#pragma once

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
};

}  // namespace vcc
