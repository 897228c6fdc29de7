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
  VCC_API std::string name() const;
};

namespace detail {

VCC_API ContextState* open_context(const NpuDesc* chips, std::size_t count);

}  // namespace detail
}  // namespace vcc
