// The scalar pieces that the serial, OpenMP and CUDA peers have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "peer.hpp"

#ifdef __CUDACC__
#define ALSO_ON_GPU __host__ __device__
#else
#define ALSO_ON_GPU
#endif

namespace peer {

ALSO_ON_GPU inline int escape_steps(float cr, float ci, int limit) {
  float zr = cr, zi = ci;
  int n = 0;
  for (; n < limit && zr * zr + zi * zi <= 4; ++n) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  return n;
}

ALSO_ON_GPU inline float real_part(int x, int width) {
  return -2 + 3 * static_cast<float>(x) / static_cast<float>(width);
}
ALSO_ON_GPU inline float imaginary_part(int y, int height) {
  return -1 + 2 * static_cast<float>(y) / static_cast<float>(height);
}

[[gnu::always_inline]] ALSO_ON_GPU inline float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419f * std::abs(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * std::exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

[[gnu::always_inline]] ALSO_ON_GPU inline float call_price(float rate, float volatility, float spot, float strike,
                                                           float years) {
  const float spread = volatility * std::sqrt(years);
  const float d = (std::log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
  return spot * normal_cdf(d) - strike * std::exp(-rate * years) * normal_cdf(d - spread);
}

inline float heated(const float* cell, Index row, Index plane) {
  return 0.4f * cell[0] + 0.1f * (cell[-plane] + cell[plane] + cell[-row] + cell[row] + cell[-1] + cell[1]);
}

inline std::uint8_t blurred(const std::uint8_t* in, Index height, Index width, Index y, Index x) {
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      sum += in[std::clamp<Index>(y + dy, 0, height - 1) * width + std::clamp<Index>(x + dx, 0, width - 1)];
  return static_cast<std::uint8_t>(sum / 9);
}

inline float convolved(const float* in, const float* weights, Index height, Index width, Index y, Index x) {
  float sum = 0;
  for (Index row = std::max<Index>(y - 2, 0); row < std::min(y + 3, height); ++row)
    for (Index column = std::max<Index>(x - 2, 0); column < std::min(x + 3, width); ++column)
      sum += weights[(row - y + 2) * 5 + column - x + 2] * in[row * width + column];
  return sum;
}

inline std::uint8_t grey_of(const std::uint8_t* rgb) {
  return static_cast<std::uint8_t>(static_cast<std::uint16_t>(77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
}

inline int collatz_steps(std::uint64_t value) {
  int count = 0;
  for (; value != 1; ++count) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return count;
}

}  // namespace peer
