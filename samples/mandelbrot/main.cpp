// Draws part of the Mandelbrot set twice: with the compiled kernel, and with the same function as ordinary C++.
#include <vcc/vcc.hpp>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

using vcc::Index;
using vcc::m;

inline constexpr vcc::Axis<"Row"> Row;
inline constexpr vcc::Axis<"Column"> Column;
inline constexpr vcc::Axis<"Channel", 3> Channel;

constexpr int width = 1200, height = 800;
constexpr int most_steps = 800;

// How soon the point escapes, made smooth so that the colours form no bands. Zero inside the set.
float escape_time(float cr, float ci) {
  float zr = 0, zi = 0;
  int steps = 0;
  for (; steps < most_steps && zr * zr + zi * zi < 256; ++steps) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  return steps == most_steps ? 0 : static_cast<float>(steps) + 4 - std::log2(std::log2(zr * zr + zi * zi));
}

[[device]] void mandelbrot(float left, float top, float pixel, vcc::View<std::uint8_t, m<Row, Column, Channel>> image) {
  vcc::parallel_for(image.extent(Row), image.extent(Column), [&](Index y, Index x) {
    const float time = escape_time(left + pixel * static_cast<float>(x), top - pixel * static_cast<float>(y));
    for (int channel = 0; channel < 3; ++channel) {
      const float wave = std::cos(0.3f * std::sqrt(time) + 0.6f * static_cast<float>(channel) + 1.2f);
      image(y, x, channel) = static_cast<std::uint8_t>(time > 0 ? 127.5f + 127 * wave : 0);
    }
  });
}

std::vector<std::uint8_t> draw(const char* device) {
  vcc::Context ctx{device};
  auto image = ctx.alloc<std::uint8_t, m<Row, Column, Channel>>(Row(height), Column(width));
  const auto start = std::chrono::steady_clock::now();
  vcc::launch<mandelbrot>(-0.7660f, 0.0878f, 0.009f / width, image).get();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%-6s %7.1f ms\n", device, elapsed.count());
  return image.to_host().get().to_vector();
}

int main() {
  const std::vector<std::uint8_t> pixels = draw("native");
  draw("cpu");
  if (stbi_write_png("mandelbrot.png", width, height, 3, pixels.data(), 3 * width) == 0) {
    std::perror("mandelbrot.png");
    return 1;
  }
  std::puts("wrote mandelbrot.png");
}
