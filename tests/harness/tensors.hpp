// Short ways in and out of a device, for tests of the public interface.
#pragma once

#include <vcc/vcc.hpp>

#include <vector>

#include "checks.hpp"

using vcc::HbmTensor;
using vcc::HostTensor;
using vcc::Index;
using vcc::launch;
using vcc::m;
using vcc::View;
using vcc::test::error_of;
using vcc::test::Mentions;

inline constexpr vcc::Axis<"N"> N;
inline constexpr vcc::Axis<"Row"> Row;
inline constexpr vcc::Axis<"Col"> Col;

using Ints = std::vector<int>;

// f(0), ..., f(count - 1)
template <class T, class F>
std::vector<T> tabulate(Index count, F f) {
  std::vector<T> values;
  values.reserve(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) values.push_back(static_cast<T>(f(i)));
  return values;
}

template <class T>
std::vector<T> counting(Index count) {
  return tabulate<T>(count, [](Index i) { return i; });
}

template <class T>
HbmTensor<T, m<N>> upload(vcc::Context& ctx, const std::vector<T>& values) {
  return HostTensor<T, m<N>>::from_vector(values, N(std::ssize(values))).to_hbm(ctx);
}

// Holds 0, 1, 2, ... row by row.
template <class T>
HbmTensor<T, m<Row, Col>> counting_matrix(vcc::Context& ctx, Index rows, Index columns) {
  return HostTensor<T, m<Row, Col>>::from_vector(counting<T>(rows * columns), Row(rows), Col(columns)).to_hbm(ctx);
}

template <class Tensor>
auto cells(const Tensor& tensor) {
  return tensor.to_host().get().to_vector();
}
