// The environment's settings. A context reads them when it opens.
#pragma once

#include <string>
#include <vector>

#include "tuning/cache.hpp"

namespace vcc::detail {

enum class Fallback { Warn, Error, Allow };

enum class Tune { Cached, Online, Frozen };

struct VCC_API Settings {
  Fallback fallback = Fallback::Warn;
  Tune tune = Tune::Cached;
  tuning::Cache cache;
  fs::path record;
  fs::path profile;
  unsigned threads = 1;  // for copies
  std::optional<std::uint64_t> arena_bytes;
  std::string variant;                   // VCC_VARIANT: names, of which a kernel uses the first that it has
  std::vector<fs::path> kernel_folders;  // in the order to search them

  // Throws vcc::Error on an unknown value.
  static Settings from_environment();
};

}  // namespace vcc::detail
