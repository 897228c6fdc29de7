// The environment's settings. A context reads them when it opens.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace vcc::detail {

enum class Fallback { Warn, Error, Allow };

struct Settings {
  Fallback fallback = Fallback::Warn;
  std::string variant;                   // VCC_VARIANT: used wherever its preconditions hold
  std::vector<fs::path> kernel_folders;  // in the order to search them

  // Throws vcc::Error on an unknown value.
  static Settings from_environment();
};

}  // namespace vcc::detail
