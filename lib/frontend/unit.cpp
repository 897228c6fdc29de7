#include "frontend/unit.hpp"

#include <algorithm>

namespace vcc::frontend {

const Symbol* Unit::find(std::string_view name) const {
  const auto symbol = std::ranges::lower_bound(symbols, name, {}, &Symbol::name);
  return symbol != symbols.end() && symbol->name == name ? &*symbol : nullptr;
}

}  // namespace vcc::frontend
