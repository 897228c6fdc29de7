#include "edf/control_abi.hpp"

#include <algorithm>

#include "edf/imports.hpp"

namespace vcc::edf {

bool is_importable(std::string_view symbol) {
#define VCC_IMPORT(name) #name,
  static constexpr std::string_view names[] = {VCC_FOR_EACH_IMPORT};
#undef VCC_IMPORT
  return std::ranges::find(names, symbol) != std::end(names);
}

}  // namespace vcc::edf
