// A small generator that gives the same numbers under every compiler.
#pragma once

#include <cstdint>

namespace simulation {

class Random {
 public:
  // The seed is scrambled, or neighbouring pixels would draw related numbers.
  explicit Random(int seed) : state_(static_cast<std::uint32_t>(seed) * 0x9e3779b1U) { state_ ^= state_ >> 15; }

  // In [0, 1).
  float next() {
    state_ = state_ * 1664525U + 1013904223U;
    return static_cast<float>(state_ >> 8) * 0x1p-24f;
  }

 private:
  std::uint32_t state_;
};

}  // namespace simulation
