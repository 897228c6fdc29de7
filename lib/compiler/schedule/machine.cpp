#include "compiler/schedule/machine.hpp"

#include <unistd.h>

#include <algorithm>

namespace vcc::compiler {

Caches own_caches() {
  const auto bytes = [](int level, unsigned usual) {
    const long reported = sysconf(level);
    return reported > 0 ? static_cast<unsigned>(std::clamp<long>(reported, usual / 4, 4L * usual)) : usual;
  };
  const Caches usual;
  // The last level may be reported as the sum of parts that no one core reaches.
  return {bytes(_SC_LEVEL1_DCACHE_SIZE, usual.first), bytes(_SC_LEVEL2_CACHE_SIZE, usual.second),
          std::min(bytes(_SC_LEVEL3_CACHE_SIZE, usual.last), usual.last)};
}

}  // namespace vcc::compiler
