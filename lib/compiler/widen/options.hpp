// What the widener leaves to its caller.
#pragma once

#include "edf/machine.hpp"

namespace vcc::compiler {

// What the wide function's one further parameter is.
enum class Extra {
  None,
  Mask,      // <lanes x i1>, not all false, for a grid of one part
  Streaming  // i1: whether stores that are marked nontemporal bypass the cache
};

// None of these changes a result.
struct WidenOptions {
  const edf::Machine& machine;
  Extra extra = Extra::None;
  unsigned least_skipped = 0;        // a block that costs this much gets a test for "no lane is here"
  unsigned most_speculated = 0;      // a harmless block of up to this many instructions runs without a branch around it
  unsigned prefetch = 0;             // how many bytes ahead of a consecutive load outside loops, or 0 for not at all
  unsigned transposed_prefetch = 0;  // and of a transposed one
};

}  // namespace vcc::compiler
