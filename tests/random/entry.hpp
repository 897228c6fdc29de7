// How the runner calls a generated kernel. The host compiler builds a module with one Entry for each.
#pragma once

#include <vcc/vcc.hpp>

#include <cstdint>
#include <vector>

namespace random_kernels {

struct Window {
  void* data = nullptr;
  std::vector<vcc::Index> extents;
  std::vector<vcc::Index> strides;
};

struct Arguments {
  int p = 0;
  vcc::Index q = 0;
  float x = 0;
  std::vector<Window> tensors;
};

using Entry = std::uint64_t(vcc::Context& context, const Arguments& arguments);

// The runner keeps its tensors between guard pages, so this points a view of a one-cell tensor at that memory. That is
// sound on the devices whose addresses are the host's.
template <class T, class M>
vcc::View<T, M> view_of(const vcc::detail::BufferRef& owner, const Window& window) {
  vcc::detail::Cells<T, M> cells{static_cast<T*>(window.data), {}, {}, owner};
  for (std::size_t axis = 0; axis < M::rank; ++axis) {
    cells.sizes[axis] = window.extents[axis];
    cells.strides[axis] = window.strides[axis];
  }
  return vcc::detail::Access::make<vcc::View<T, M>>(cells);
}

template <auto Kernel, class... Ts, class... Ms>
std::uint64_t launch(std::uint64_t (*)(int, vcc::Index, float, vcc::View<Ts, Ms>...), vcc::Context& context,
                     const Arguments& arguments) {
  const auto anchor = context.alloc<int, vcc::m<>>();
  const vcc::detail::BufferRef& owner = vcc::detail::Access::cells(anchor).owner;
  return [&]<std::size_t... Places>(std::index_sequence<Places...>) {
    return vcc::launch<Kernel>(arguments.p, arguments.q, arguments.x,
                               view_of<Ts, Ms>(owner, arguments.tensors[Places])...)
        .get();
  }(std::index_sequence_for<Ts...>{});
}

}  // namespace random_kernels

#define RANDOM_KERNEL_ENTRY(name)                                                                        \
  extern "C" std::uint64_t name(vcc::Context& context, const random_kernels::Arguments& arguments) {     \
    return random_kernels::launch<generated::name::kernel>(generated::name::kernel, context, arguments); \
  }
