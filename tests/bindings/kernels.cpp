// A kernel for each kind of parameter and result. The tests of Python and of C both load them.
#include <vcc/vcc.hpp>

#include <complex>
#include <span>

using vcc::HbmTensor;
using vcc::Index;
using vcc::m;
using vcc::View;

inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"Row"> Row;
inline constexpr vcc::Axis<"Col"> Col;
inline constexpr vcc::Axis<"Rgb", 3> Rgb;

namespace demo::blas {

[[device]] void axpy(float a, View<const float, m<N>> x, View<float, m<N>> y) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) += a * x(i); });
}

template <class T>
[[device]] T total(View<const T, m<N>> x) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i); });
}
template float total(View<const float, m<N>>);
template std::int64_t total(View<const std::int64_t, m<N>>);

[[device]] HbmTensor<int, m<Col, Row>> transposed(vcc::Context& ctx, View<const int, m<Row, Col>> x) {
  auto y = ctx.alloc<int, m<Col, Row>>(Col(x.extent(Col)), Row(x.extent(Row)));
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index i, Index j) { y.view()(j, i) = x(i, j); });
  return y;
}

}  // namespace demo::blas

enum class Charge : std::int8_t { Negative = -1, None, Positive };

struct Point {
  float x, y;
};

struct Particle {
  Point place;
  double mass;
  std::array<std::int16_t, 3> tags;
  Charge charge;
};

struct Size {
  float width, height;
};

[[device]] void shift(std::span<Particle> particles, Point by, Charge only) {
  for (Particle& p : particles)
    if (p.charge == only) p.place = {p.place.x + by.x, p.place.y + by.y};
}

[[device]] std::tuple<Point, std::array<int, 2>, bool> swapped(Point p, std::array<int, 2> pair) {
  return {{p.y, p.x}, {pair[1], pair[0]}, true};
}

[[device]] HbmTensor<Point, m<N>> places(vcc::Context& ctx, View<const Particle, m<N>> particles) {
  auto result = ctx.alloc<Point, m<N>>(N(particles.extent(N)));
  vcc::parallel_for(result.extent(N), [&](Index i) { result.view()(i) = particles(i).place; });
  return result;
}

struct Packed {
  unsigned low : 3, high : 9;
  union {
    int whole;
    float real;
  };
};

[[device]] Packed pack(unsigned high, int whole) { return {1, high, {whole}}; }
[[device]] int unpack(Packed p) { return static_cast<int>(p.high) + p.whole; }

[[device]] void add_to_each(std::span<std::array<float, 3>> points, std::array<float, 3> by) {
  for (auto& point : points)
    for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += by[axis];
}

[[device]] float measure(Point p) { return p.x + p.y; }
[[device]] float measure(Size s) { return s.width * s.height; }

[[device]] int kind_of(int) { return 1; }
[[device]] int kind_of(float) { return 2; }
[[device]] int kind_of(std::int16_t) { return 3; }

[[device]] std::complex<double> rotate(std::span<std::complex<float>> z, std::complex<float> by) {
  for (std::complex<float>& each : z) each *= by;
  return {by.imag(), by.real()};
}

[[device]] std::tuple<std::int8_t, std::uint64_t, vcc::f16> echo(std::int8_t small, std::uint64_t large,
                                                                 vcc::f16 half) {
  return {small, large, half};
}

[[device]] void widen(View<const vcc::bf16, m<N>> from, View<float, m<N>> to) {
  vcc::parallel_for(to.extent(N), [&](Index i) { to(i) = from(i); });
}

[[device]] int first_or(const int* cells, int otherwise) { return cells != nullptr ? cells[0] : otherwise; }

[[device]] void invert(View<std::uint8_t, m<N, Rgb>> pixels) {
  vcc::parallel_for(pixels.extent(N), 3,
                    [&](Index i, Index c) { pixels(i, c) = static_cast<std::uint8_t>(255 - pixels(i, c)); });
}

[[device]] HbmTensor<int, m<N>> doubled(HbmTensor<int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { x.view()(i) *= 2; });
  return x;
}

[[device]] void add_rows(View<int, m<Row / 4, Col, Row % 4>> x) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index i, Index j) { x(i, j) += static_cast<int>(i); });
}

[[device]] void check_positive(View<const int, m<N>> x) {
  vcc::parallel_for(x.extent(N), [&](Index i) { vcc::require(x(i) > 0, "a cell is not positive"); });
}

// Sets the first flag, and runs until the host has set the second. Only `native` shares memory so.
[[device]] void spin(std::span<int> flags) {
  vcc::atomic_add(flags[0], 1);
  while (vcc::atomic_max(flags[1], 0) == 0) {
  }
}
