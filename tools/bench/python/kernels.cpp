// The kernels of against_numba.py, as plain loops.
#include <vcc/vcc.hpp>

#include <algorithm>
#include <cmath>

using vcc::Index;

inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;

template <class T, auto First = I, auto Second = J>
using Matrix = vcc::View<T, vcc::m<First, Second>>;
using In = std::span<const float>;
using Out = std::span<float>;

[[device]] void axpy(float a, In x, Out y) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
}

[[device]] void option_prices(In spot, In strike, In years, Out price) {
  const auto below = [](float x) { return 0.5F * std::erfc(-x * 0.70710678F); };
  for (std::size_t i = 0; i < price.size(); ++i) {
    const float spread = 0.3F * std::sqrt(years[i]);
    const float d = (std::log(spot[i] / strike[i]) + 0.065F * years[i]) / spread;
    price[i] = spot[i] * below(d) - strike[i] * std::exp(-0.02F * years[i]) * below(d - spread);
  }
}

[[device]] void mandelbrot(Matrix<int> counts) {
  for (Index i = 0; i < counts.extent(I); ++i) {
    for (Index j = 0; j < counts.extent(J); ++j) {
      const float real = static_cast<float>(j) / 400 - 2, imaginary = static_cast<float>(i) / 400 - 1;
      float x = 0, y = 0;
      int count = 0;
      for (; count < 200 && x * x + y * y < 4; ++count) {
        const float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
      }
      counts(i, j) = count;
    }
  }
}

[[device]] void stencil(Matrix<const float> u, Matrix<float> v) {
  for (Index i = 1; i < u.extent(I) - 1; ++i)
    for (Index j = 1; j < u.extent(J) - 1; ++j)
      v(i, j) = 0.25F * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
}

[[device]] void distances(Matrix<const float, I, K> a, Matrix<const float, J, K> b, Matrix<float> d) {
  for (Index i = 0; i < d.extent(I); ++i) {
    for (Index j = 0; j < d.extent(J); ++j) {
      float sum = 0;
      for (Index k = 0; k < a.extent(K); ++k) sum += (a(i, k) - b(j, k)) * (a(i, k) - b(j, k));
      d(i, j) = std::sqrt(sum);
    }
  }
}

[[device]] void sparse_product(std::span<const int> starts, std::span<const int> columns, In values, In x, Out y) {
  for (std::size_t row = 0; row < y.size(); ++row) {
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
    y[row] = sum;
  }
}

[[device]] float dot(In x, In y) {
  float sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}
