// Small structs and complex numbers, which a calling convention packs and lanes take apart; and whole powers.
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>

#include "conformance/original.hpp"

namespace small_values {

struct Vec3 {
  float x, y, z;
  bool operator==(const Vec3&) const = default;
};

Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }

// Small whole numbers, so that no sum or product is rounded.
std::vector<Vec3> points(Index count) {
  const auto part = [](Index i) { return static_cast<float>(hashed(i, 31) - 15); };
  return tabulate<Vec3>(count, [&](Index i) { return Vec3{part(3 * i), part(3 * i + 1), part(3 * i + 2)}; });
}

[[device]] void pull(Bytes force_bytes, InputBytes<A> place_bytes, Index count, Index sources) {
  auto* forces = records_in<Vec3>(force_bytes);
  const auto* places = records_in<const Vec3>(place_bytes);
  vcc::parallel_for(count, [&](Index i) {
    Vec3 force = forces[i];
    for (Index j = 0; j < sources; ++j) {
      const Vec3 apart = places[j] - places[i];
      const float square = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      if (square < 300) force = force + apart * square;
    }
    forces[i] = force;
  });
}

TEST_CASE("a struct of floats is summed by value under a condition") {
  for (const Index n : lane_counts) {
    CAPTURE(n);
    check_as_original<pull>(points(n), points(n), n, std::min<Index>(n, 37));
  }
}

// It travels in one 64-bit integer.
struct Hit {
  float distance;
  std::int16_t object;
  std::int8_t side;
  std::uint8_t shade;
  bool operator==(const Hit&) const = default;
};

Hit nearer(Hit a, Hit b) { return b.distance < a.distance ? b : a; }

[[device]] void find_nearest(Bytes bytes, Input<int, A> rays, Index objects) {
  auto* hits = records_in<Hit>(bytes);
  vcc::parallel_for(rays.extent(A), [&](Index i) {
    Hit best = hits[i];
    for (int k = 0; k < objects; ++k) {
      const int bits = rays(i) * (2 * k + 1) & 1023;
      best = nearer(best, {static_cast<float>(bits), static_cast<std::int16_t>(-k),
                           static_cast<std::int8_t>(bits % 8 - 4), static_cast<std::uint8_t>(bits)});
    }
    hits[i] = best;
  });
}

TEST_CASE("the members of a packed struct keep their widths and signs") {
  for (const Index n : lane_counts) {
    CAPTURE(n);
    check_as_original<find_nearest>(std::vector(n, Hit{40, 999, -1, 200}), hashed_cells<int>(n, 1024), 19);
  }
}

struct Bounds {
  Vec3 low;
  int count;
};

Bounds merged(Bounds a, Bounds b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)}, a.count + b.count};
}

constexpr Bounds nothing{{99, 99, 99}, 0};

[[device]] std::tuple<float, float, float, int> bound_right_half(InputBytes<A> bytes, Index count) {
  const auto* places = records_in<const Vec3>(bytes);
  const Bounds all = vcc::reduce(
      count, nothing, [](Bounds a, Bounds b) { return merged(a, b); },
      [&](Index i) { return places[i].x > 0 ? Bounds{places[i], 1} : nothing; });
  return {all.low.x, all.low.y, all.low.z, all.count};
}

TEST_CASE("a nested struct is a reduction's value") {
  vcc::Context ctx;
  for (const Index n : lane_counts) {
    CAPTURE(n);
    std::vector<Vec3> places = points(n);
    places.front() = {1, -20, 0};
    places.back() = {1, -19, -30};
    Bounds expected = nothing;
    for (const Vec3 place : places)
      if (place.x > 0) expected = merged(expected, {place, 1});
    CHECK(launch<bound_right_half>(along<A>(ctx, places), n).get() ==
          std::tuple{expected.low.x, expected.low.y, expected.low.z, expected.count});
  }
}

template <class T>
[[device]] void multiply_and_divide(Bytes out_bytes, InputBytes<A> a_bytes, InputBytes<B> b_bytes, Index n) {
  auto* out = records_in<std::complex<T>>(out_bytes);
  const auto* a = records_in<const std::complex<T>>(a_bytes);
  const auto* b = records_in<const std::complex<T>>(b_bytes);
  vcc::parallel_for(n, [&](Index i) { out[i] = a[i] * b[i]; });
  vcc::parallel_for(n, [&](Index i) { out[n + i] = a[i] / b[i]; });
}

template <class T>
bool is_infinite(std::complex<T> z) {
  return std::isinf(z.real()) || std::isinf(z.imag());
}

// A complex number with one infinite part is infinite, whatever its other part is.
template <class T>
bool agree(std::complex<T> found, std::complex<T> expected) {
  if (is_infinite(expected)) return is_infinite(found);
  if (std::isnan(expected.real()) || std::isnan(expected.imag())) return std::isnan(std::abs(found));
  return std::abs(found - expected) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(expected);
}

TEST_CASE_TEMPLATE("complex products and quotients hold for zero, infinite, huge and tiny operands", T, float, double) {
  using Z = std::complex<T>;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  // Their squares overflow and vanish.
  const T huge = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent * 3 / 4);
  const T tiny = 1 / huge;
  const std::pair<Z, Z> rare[] = {{{0, 0}, {3, -4}},
                                  {{1, 2}, {0, 0}},
                                  {{0, 0}, {0, 0}},
                                  {{infinity, 1}, {2, 3}},
                                  {{2, 3}, {1, -infinity}},
                                  {{infinity, infinity}, {0, 1}},
                                  {{T{NAN}, 1}, {2, 3}},
                                  {{3 * huge, huge}, {1, 2}},
                                  {{1, 2}, {huge, -3 * huge}},
                                  {{huge, 0}, {huge, 2 * huge}},
                                  {{tiny, 3 * tiny}, {2, 1}},
                                  {{1, 2}, {3 * tiny, tiny}},
                                  {{tiny, -tiny}, {2 * tiny, tiny}}};
  vcc::Context ctx;
  vcc::Context original("cpu");
  for (const Index n : {15, 531}) {
    const auto part = [](Index i) { return static_cast<T>(hashed(i, 2001) - 1000) / 7; };
    auto a = tabulate<Z>(n, [&](Index i) { return Z(part(4 * i), part(4 * i + 1)); });
    auto b = tabulate<Z>(n, [&](Index i) { return Z(part(4 * i + 2), part(4 * i + 3)); });
    // Some vectors have one rare lane, and others have none.
    for (Index k = 0; k < std::ssize(rare); ++k) std::tie(a[k * (n / 15)], b[k * (n / 15)]) = rare[k];
    const std::vector<Z> before(2 * n);
    const auto found = output_on<multiply_and_divide<T>>(ctx, before, a, b, n);
    const auto expected = output_on<multiply_and_divide<T>>(original, before, a, b, n);
    for (Index i = 0; i < 2 * n; ++i) {
      INFO(a[i % n], i < n ? " * " : " / ", b[i % n], " gave ", found[i], " for ", expected[i]);
      CHECK(agree(found[i], expected[i]));
    }
  }
}

TEST_CASE("a complex quotient keeps a part that is far smaller than the other" * doctest::skip(!is_native())) {
  using Z = std::complex<double>;
  vcc::Context ctx;
  const std::vector<Z> dividends(40, {1, 0x1p-960});
  const std::vector<Z> divisors(40, {0x1p-130, 0});
  CHECK(output_on<multiply_and_divide<double>>(ctx, std::vector<Z>(80), dividends, divisors, Index{40}).at(50) ==
        Z(0x1p130, 0x1p-830));
}

[[device]] void raise_each(View<double, m<N>> out, Input<float, A> bases, Input<int, B> exponents) {
  vcc::parallel_for(bases.extent(A), [&](Index i) {
    out(2 * i) = __builtin_powi(bases(i), exponents(i));
    out(2 * i + 1) = __builtin_powif(bases(i), exponents(i) % 16);
  });
}

TEST_CASE("a whole power takes negative, zero and large exponents, each lane its own") {
  constexpr int highest = std::numeric_limits<int>::max();
  // Powers of these are exact, or else zero or infinite.
  constexpr float bases[] = {2, -2, 0.5, 1, -1, 0, -4};
  constexpr int exponents[] = {0, 1, -1, 2, 7, -8, 31, -63, 500, -501, 100'001, highest, -highest - 1};
  for (const Index n : lane_counts) {
    CAPTURE(n);
    check_as_original<raise_each>(std::vector<double>(2 * n), tabulate<float>(n, [&](Index i) { return bases[i % 7]; }),
                                  tabulate<int>(n, [&](Index i) { return exponents[i % 13]; }));
  }
}

}  // namespace small_values
