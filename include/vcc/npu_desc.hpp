// A device by its parts.
#pragma once

#include <vcc/detail/runtime.hpp>
#include <vcc/error.hpp>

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
  VCC_API std::string name() const {
    std::string whole = std::string(driver) + ':' + std::to_string(chip);
    if (first_core == 0 && cores == 0) return whole;
    const std::string last = cores == 0 ? "" : std::to_string(first_core + (cores - 1ULL));
    return whole + '/' + std::to_string(first_core) + '-' + last;
  }
};

namespace detail {

inline ContextState* open_chips(const NpuDesc* chips, std::size_t count) {
  if (count == 0) fail("a context needs at least one chip");
  std::string names = chips[0].name();
  for (std::size_t i = 1; i < count; ++i) names += ',' + chips[i].name();
  return open_context(std::string_view(names));
}

}  // namespace detail
}  // namespace vcc
