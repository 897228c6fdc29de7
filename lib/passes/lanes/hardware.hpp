// What the lane vectorizer needs to know of a target.
#pragma once

#include <cstdint>

namespace vcc::lanes {

inline constexpr std::uint64_t cache_line = 64;

struct Hardware {
  unsigned vector_bytes = 16;
  unsigned vector_registers = 16;
  unsigned smallest_masked_bytes = 0;  // of an element that can be loaded and stored under a mask; 0 if none can
  bool has_gather = false;
  bool has_streaming_stores = false;
  bool has_fma = false;
  unsigned widest_integer_bytes = 8;  // of a vector's element
  unsigned widest_real_bytes = 8;
  bool works_lane_by_lane = true;  // whether moving values out of a vector and back is cheap enough to consider

  bool can_mask(unsigned element_bytes) const {
    return smallest_masked_bytes != 0 && element_bytes >= smallest_masked_bytes;
  }
};

}  // namespace vcc::lanes
