// The contexts that the suite runs on: chips in this process, or the ranks of mpirun.
#pragma once

#include <functional>

#include "kernels.hpp"

namespace chips {

void for_each_context(const std::function<void(vcc::Context& ctx)>& test);

inline HostTensor<int, m<Row, Col>> numbered(Index rows, Index columns) {
  return HostTensor<int, m<Row, Col>>::from_vector(
      tabulate<int>(rows * columns, [&](Index i) { return i / columns * 100 + i % columns; }), Row(rows), Col(columns));
}

inline HostTensor<int, m<N>> line(const Ints& values) {
  return HostTensor<int, m<N>>::from_vector(values, N(std::ssize(values)));
}

template <class Tensor>
Ints by_rows(const Tensor& tensor) {
  return tensor.template to_host<m<Row, Col>>().get().to_vector();
}

}  // namespace chips
