// The table of machines lies in lib/edf, since the drivers read it too.
#pragma once

#include "edf/machine.hpp"

namespace vcc::compiler {

using edf::Architecture;
using edf::Feature;
using edf::Machine;

// The bytes of data at each level of cache. Code for any processor assumes the least of today's.
struct Caches {
  unsigned first = 32 << 10;
  unsigned second = 512 << 10;
  unsigned last = 32 << 20;
};

// Those of this processor, as far as the C library knows them.
Caches own_caches();

}  // namespace vcc::compiler
