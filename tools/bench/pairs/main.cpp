// Prints, for each pair of kernels.hpp, the natural spelling's speed over the other's.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>

#include "kernels.hpp"

namespace pairs {
namespace {

constexpr int turns = 40;

// Floats lie from 0 to 1.
template <class T, class M>
auto noise(vcc::Context& context, Index count, auto... extents) {
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run times the same data
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values)
    value = static_cast<T>(static_cast<float>(random() % 256) / (std::is_integral_v<T> ? 1 : 256));
  return vcc::HostTensor<T, M>::from_vector(values, extents...).to_hbm(context);
}

double seconds_of(const auto& launch) {
  const auto start = std::chrono::steady_clock::now();
  launch().get();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare(const char* name, const auto& natural, const auto& contorted) {
  double natural_best = HUGE_VAL;
  double contorted_best = HUGE_VAL;
  for (int turn = 0; turn < turns; ++turn) {
    natural_best = std::min(natural_best, seconds_of(natural));
    contorted_best = std::min(contorted_best, seconds_of(contorted));
  }
  std::printf("%-20s %.2f\n", name, contorted_best / natural_best);
}

void compare_all() {
  using vcc::launch;
  vcc::Context context;
  constexpr Index count = 4096;
  auto places = noise<float, m<C, N>>(context, 3 * count, N(count));
  auto pulls = context.alloc<float, m<C, N>>(N(count));
  compare(
      "struct_by_value", [&] { return launch<pull_structs>(places, pulls); },
      [&] { return launch<pull_floats>(places, pulls); });

  constexpr Index height = 1080;
  constexpr Index width = 1920;
  auto in = noise<Byte, m<Y, X, C>>(context, 3 * height * width, Y(height), X(width));
  auto out = context.alloc<Byte, m<Y, X, C>>(Y(height), X(width));
  compare(
      "interleaved_stores", [&] { return launch<blur_interleaved>(in, out); },
      [&] {
        return launch<blur_flat>(in.as<m<Y, X>>(Y(height), X(3 * width)), out.as<m<Y, X>>(Y(height), X(3 * width)));
      });

  auto x = noise<float, m<N>>(context, count, N(count));
  auto y = noise<float, m<N>>(context, count, N(count));
  compare("minimum_in_place", [&] { return launch<lower_min>(x, y); }, [&] { return launch<lower_fmin>(x, y); });
  compare("whole_powers", [&] { return launch<powers_pow>(x, y); }, [&] { return launch<powers_exp>(x, y); });

  constexpr Index rows = 256;
  constexpr Index half = 513;
  auto small = noise<float, m<Y, Small>>(context, rows * half, Y(rows), Small(half));
  auto wide = noise<float, m<Y, Small>>(context, 2 * rows * half, Y(rows), Small(2 * half));
  auto large = context.alloc<float, m<Y, X>>(Y(rows), X(2 * half - 1));
  compare(
      "halved_index", [&] { return launch<enlarge_halves>(small, large); },
      [&] { return launch<enlarge_nothing>(wide, large); });
}

}  // namespace
}  // namespace pairs

int main() try {
  setenv("VCC_KERNEL_DIR", PAIRS_KERNELS, 1);
  setenv("VCC_FALLBACK", "error", 1);
  pairs::compare_all();
} catch (const std::exception& error) {
  std::cerr << "bench_pairs: error: " << error.what() << '\n';
  return 1;
}
