#include "edf/element.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "support/text.hpp"

namespace vcc::edf {

Element element_named(std::string_view name) {
  const auto* found = std::ranges::find(element_names, name);
  if (found == element_names.end()) throw Error(cat("a signature has the unknown element '", name, "'"));
  return static_cast<Element>(found - element_names.begin());
}

}  // namespace vcc::edf
