// Kernels that several programs and libraries of these tests share.
#pragma once

#include <vcc/vcc.hpp>

#include <vector>

namespace process {

inline constexpr vcc::Axis<"Cell"> Cell;
using Cells = vcc::m<Cell>;

// Enough to be queued, and shared among threads.
inline constexpr vcc::Index cell_count = 1 << 20;

template <class T>
[[device]] T add_and_sum(vcc::View<T, Cells> values, T step) {
  return vcc::reduce_sum(values.extent(Cell), [&](vcc::Index i) { return values(i) += step; });
}

inline vcc::HbmTensor<int, Cells> zeros(vcc::Context& ctx) {
  return vcc::HostTensor<int, Cells>::from_vector(std::vector<int>(cell_count), Cell(cell_count)).to_hbm(ctx);
}

// Each of these is in a file or a library that is built its own way.
__attribute__((visibility("default"))) int sum_in_first_library(vcc::View<int, Cells> values);
__attribute__((visibility("default"))) int sum_in_second_library(vcc::View<int, Cells> values);
int sum_without_rtti(vcc::View<int, Cells> values);
vcc::Context default_context_of_cpu_only();
int launch_from_cpu_only();

}  // namespace process
