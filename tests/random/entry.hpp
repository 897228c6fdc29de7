// How the runner calls a generated kernel. The host compiler builds a module with one Entry for each.
#pragma once

#include <vcc/vcc.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace random_kernels {

struct Window {
  void* data = nullptr;
  std::span<std::uint8_t> pages;  // that hold it
  bool is_written = false;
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

// The runner keeps its tensors between guard pages. A device that can address those gets them, and another a copy.
template <class T, class M>
vcc::View<T, M> view_of(vcc::Context& context, const Window& window) {
  static constexpr vcc::Axis<"Byte"> byte;
  const auto shared = [&]<class Byte>(std::span<Byte> pages) {
    const auto tensor = context.share(vcc::HostTensor<Byte, vcc::m<byte>>::borrow(pages, byte(std::ssize(pages))));
    const auto& all = vcc::detail::Access::cells(tensor);
    const auto offset = static_cast<std::uintptr_t>(static_cast<Byte*>(window.data) - pages.data());
    return vcc::detail::Cells<T, M>{
        reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(all.data) + offset), {}, {}, all.owner};
  };
  auto cells = window.is_written ? shared(window.pages) : shared(std::span<const std::uint8_t>(window.pages));
  for (std::size_t axis = 0; axis < M::rank; ++axis) {
    cells.sizes[axis] = window.extents[axis];
    cells.strides[axis] = window.strides[axis];
  }
  return vcc::detail::Access::make<vcc::View<T, M>>(cells);
}

template <auto Kernel, class... Ts, class... Ms>
std::uint64_t launch(std::uint64_t (*)(int, vcc::Index, float, vcc::View<Ts, Ms>...), vcc::Context& context,
                     const Arguments& arguments) {
  return [&]<std::size_t... Places>(std::index_sequence<Places...>) {
    const std::tuple views{view_of<Ts, Ms>(context, arguments.tensors[Places])...};
    const std::uint64_t result =
        vcc::launch<Kernel>(arguments.p, arguments.q, arguments.x, std::get<Places>(views)...).get();
    context.sync();
    return result;
  }(std::index_sequence_for<Ts...>{});
}

}  // namespace random_kernels

#define RANDOM_KERNEL_ENTRY(name)                                                                        \
  extern "C" std::uint64_t name(vcc::Context& context, const random_kernels::Arguments& arguments) {     \
    return random_kernels::launch<generated::name::kernel>(generated::name::kernel, context, arguments); \
  }
