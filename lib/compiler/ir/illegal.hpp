// Thrown where a region cannot run in the way that is asked. The text is the reason, such as "its body is too large".
#pragma once

#include <stdexcept>

#include "support/text.hpp"

namespace vcc::compiler {

class Illegal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void refuse_unless(bool holds, const auto&... reason) {
  if (!holds) throw Illegal(cat(reason...));
}

}  // namespace vcc::compiler
