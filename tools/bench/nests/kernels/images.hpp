// Image pipelines, a loop for each stage. An input is larger than its output by the filters' reach, so there are no
// borders.
#pragma once

#include <cstdint>

#include "axes.hpp"

namespace nests {

inline constexpr auto InputY = N;
inline constexpr auto InputX = K;
inline constexpr vcc::Axis<"Rgb", 3> Rgb;

using Pixel = std::uint16_t;

[[device]] inline void blur(vcc::Context& context, View<Pixel, m<I, J>> out, View<const Pixel, m<InputY, InputX>> in) {
  auto scratch = context.alloc<Pixel, m<InputY, J>>(InputY(in.extent(InputY)), J(out.extent(J)));
  const auto across = scratch.view();
  parallel_for(in.extent(InputY), out.extent(J), [&](Index y, Index x) {
    across(y, x) = static_cast<Pixel>(in(y, x) + in(y, x + 1) + in(y, x + 2)) / 3;
  });
  parallel_for(out.extent(I), out.extent(J), [&](Index y, Index x) {
    out(y, x) = static_cast<Pixel>(across(y, x) + across(y + 1, x) + across(y + 2, x)) / 3;
  });
}

inline float grey_of(FloatIn<Rgb, InputY, InputX> in, Index y, Index x) {
  return 0.299f * in(0, y, x) + 0.587f * in(1, y, x) + 0.114f * in(2, y, x);
}

inline float gauss(auto at) {
  return 0.266f * at(3) + 0.213f * (at(2) + at(4)) + 0.109f * (at(1) + at(5)) + 0.036f * (at(0) + at(6));
}

[[device]] inline void unsharp(vcc::Context& context, FloatOut<Rgb, I, J> out, FloatIn<Rgb, InputY, InputX> in) {
  const Index height = out.extent(I);
  const Index width = out.extent(J);
  auto grey_scratch = context.alloc<float, m<InputY, InputX>>(InputY(height + 6), InputX(width + 6));
  auto down_scratch = context.alloc<float, m<I, InputX>>(I(height), InputX(width + 6));
  const auto grey = grey_scratch.view();
  const auto down = down_scratch.view();
  parallel_for(height + 6, width + 6, [&](Index y, Index x) { grey(y, x) = grey_of(in, y, x); });
  parallel_for(height, width + 6,
               [&](Index y, Index x) { down(y, x) = gauss([&](int dy) { return grey(y + dy, x); }); });
  parallel_for(height, width, [&](Index y, Index x) {
    const float middle = grey(y + 3, x + 3);
    const float ratio = (2 * middle - gauss([&](int dx) { return down(y, x + dx); })) / middle;
    for (int colour = 0; colour < 3; ++colour) out(colour, y, x) = ratio * in(colour, y + 3, x + 3);
  });
}

inline float sobel_x(auto at) {
  return (at(0, 2) - at(0, 0) + 2 * (at(1, 2) - at(1, 0)) + at(2, 2) - at(2, 0)) * (1.0f / 12);
}

inline float sobel_y(auto at) {
  return (at(2, 0) - at(0, 0) + 2 * (at(2, 1) - at(0, 1)) + at(2, 2) - at(0, 2)) * (1.0f / 12);
}

inline float corner_response(auto slope_x, auto slope_y) {
  float xx = 0, yy = 0, xy = 0;
  for (int dy = 0; dy < 3; ++dy) {
    for (int dx = 0; dx < 3; ++dx) {
      xx += slope_x(dy, dx) * slope_x(dy, dx);
      yy += slope_y(dy, dx) * slope_y(dy, dx);
      xy += slope_x(dy, dx) * slope_y(dy, dx);
    }
  }
  return xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}

[[device]] inline void harris(vcc::Context& context, FloatOut<I, J> out, FloatIn<Rgb, InputY, InputX> in) {
  const Index height = out.extent(I);
  const Index width = out.extent(J);
  auto grey_scratch = context.alloc<float, m<InputY, InputX>>(InputY(height + 4), InputX(width + 4));
  auto x_scratch = context.alloc<float, m<PaddedY, PaddedX>>(PaddedY(height + 2), PaddedX(width + 2));
  auto y_scratch = context.alloc<float, m<PaddedY, PaddedX>>(PaddedY(height + 2), PaddedX(width + 2));
  const auto grey = grey_scratch.view();
  const auto slope_x = x_scratch.view();
  const auto slope_y = y_scratch.view();
  parallel_for(height + 4, width + 4, [&](Index y, Index x) { grey(y, x) = grey_of(in, y, x); });
  parallel_for(height + 2, width + 2, [&](Index y, Index x) {
    const auto near = [&](int dy, int dx) { return grey(y + dy, x + dx); };
    slope_x(y, x) = sobel_x(near);
    slope_y(y, x) = sobel_y(near);
  });
  parallel_for(height, width, [&](Index y, Index x) {
    out(y, x) = corner_response([&](int dy, int dx) { return slope_x(y + dy, x + dx); },
                                [&](int dy, int dx) { return slope_y(y + dy, x + dx); });
  });
}

}  // namespace nests
