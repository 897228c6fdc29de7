// For tests of large loop nests: tensors of any rank, and a comparison with the original body that sees every bit.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "original.hpp"

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// Whole numbers from -4 to 4, so that every order of summing gives the same bits.
inline constexpr auto small_numbers = [](auto... indices) {
  Index key = 0;
  ((key = key * 1009 + indices), ...);
  return static_cast<float>(hashed(key, 9) - 4);
};

// `cell_at` takes an index for each axis.
template <class T, auto... Axes>
auto tensor_of(vcc::Context& ctx, auto cell_at, auto... sizes) {
  const std::array<Index, sizeof...(Axes)> extents{sizes...};
  const std::vector<T> values = tabulate<T>((Index{1} * ... * sizes), [&](Index rest) {
    auto indices = extents;
    for (std::size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) indices[axis] = rest % extents[axis];
    return std::apply(cell_at, indices);
  });
  return HostTensor<T, m<Axes...>>::from_vector(values, Axes(sizes)...).to_hbm(ctx);
}

// `run` takes a context and returns cells. The sign of a zero counts, and all NaNs are alike.
void check_as_on_cpu(auto run) {
  vcc::Context ctx;
  vcc::Context original("cpu");
  const auto found = run(ctx);
  const auto expected = run(original);
  const auto is_same = [](double left, double right) {
    return std::isnan(left) ? std::isnan(right) : left == right && std::signbit(left) == std::signbit(right);
  };
  const Index first_wrong_cell = std::ranges::mismatch(found, expected, is_same).in1 - found.begin();
  CHECK(first_wrong_cell == std::ssize(expected));
}
