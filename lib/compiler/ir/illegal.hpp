// Thrown where a region cannot run in the way that is asked. The text is the reason, such as "its body is too large".
#pragma once

#include <stdexcept>

#include "support/text.hpp"

namespace vcc::compiler {

class Illegal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Takes a step, and says whether it went through.
bool is_legal(const auto& step) try {
  step();
  return true;
} catch (const Illegal&) {
  return false;
}

void refuse_unless(bool holds, const auto&... reason) {
  if (!holds) throw Illegal(cat(reason...));
}

}  // namespace vcc::compiler
