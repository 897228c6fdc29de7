// Tensors of other frameworks, with no copy. This header is not part of <vcc/vcc.hpp>, and needs DLPack's own.
#pragma once

#include <dlpack/dlpack.h>
#include <vcc/context.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace vcc {
namespace detail {

template <class T>
constexpr DLDataType dlpack_type() {
  constexpr std::uint8_t boolean = 6;  // kDLBool, which DLPack has named since 0.8
  const auto code = std::is_same_v<T, bf16>  ? kDLBfloat
                    : !std::is_integral_v<T> ? kDLFloat
                    : std::is_signed_v<T>    ? kDLInt
                                             : kDLUInt;
  return {std::is_same_v<T, bool> ? boolean : static_cast<std::uint8_t>(code), 8 * sizeof(T), 1};
}

inline void check_dlpack_device(const DLTensor& tensor, const Context* context) {
  const DLDeviceType type = tensor.device.device_type;
  if (context == nullptr && type != kDLCPU && type != kDLCUDAHost)
    fail("the DLPack tensor is on a device of type %d, not in the host's memory", "", type);
  if (context != nullptr && (type != kDLCUDA || !context->device().starts_with("cuda")))
    fail("the DLPack tensor is on a device of type %d; a context borrows only CUDA's memory, on a cuda device", "",
         type);
}

// With no context, the memory is the host's.
template <class T, class M>
Cells<T, M> dlpack_cells(Context* context, const DLTensor& tensor, Lender lender) {
  static_assert(is_plain<M>, "vcc: a DLPack tensor takes a mapping whose terms are plain axes");
  using Value = std::remove_const_t<T>;
  constexpr DLDataType wanted = dlpack_type<Value>();
  check_dlpack_device(tensor, context);
  if (tensor.dtype.code != wanted.code || tensor.dtype.bits != wanted.bits || tensor.dtype.lanes != 1)
    fail("the DLPack tensor does not hold %s: its type has code %d, %d bits and %d lanes", element_name<Value>(),
         tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes);
  if (tensor.ndim != static_cast<int>(M::rank))
    fail("the DLPack tensor has %d dimensions, but %s has %d", text_of<M>.data(), tensor.ndim, M::rank);

  Cells<T, M> cells;
  unrolled<M::rank>([&](auto axis) {
    cells.sizes[axis] = tensor.shape[axis];
    // The stride of an axis of one cell means nothing, and producers differ on it.
    const bool given = tensor.strides != nullptr && tensor.shape[axis] > 1;
    cells.strides[axis] = given ? tensor.strides[axis] : dynamic;
    if (given && tensor.strides[axis] < 0)
      fail("axis %s cannot have the negative stride %d", M::names[axis], tensor.strides[axis]);
  });
  check_sizes<M>(cells.sizes);
  count_cells<T, M>(cells.sizes);
  const Index reach = complete_strides(M::form, cells.sizes.data(), cells.strides.data(), !std::is_const_v<T>);
  void* first = tensor.data == nullptr ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset;
  cells.owner =
      adopt(context != nullptr ? Access::state(*context) : nullptr, first, reach, sizeof(T), alignof(T), lender).buffer;
  cells.data = static_cast<T*>(first_cell(cells.owner.get()));
  return cells;
}

template <class T, class M, class Managed>
Cells<T, M> managed_cells(Context* context, Managed* managed) {
  if (managed == nullptr) fail("the DLPack tensor is null");
  if constexpr (requires { managed->flags; }) {
    constexpr std::uint64_t read_only = 1;
    if (managed->version.major != 1) fail("the DLPack tensor has version %d, not 1", "", managed->version.major);
    if (!std::is_const_v<T> && (managed->flags & read_only) != 0)
      fail("the DLPack tensor is read-only; take it as from_dlpack<const T, M>");
  }
  const auto release = [](void* state) {
    if (auto* tensor = static_cast<Managed*>(state); tensor->deleter != nullptr) tensor->deleter(tensor);
  };
  return dlpack_cells<T, M>(context, managed->dl_tensor, {managed, release});
}

}  // namespace detail

// Borrows the memory, as HostTensor::borrow does.
template <class T, class M>
HostTensor<T, M> from_dlpack(const DLTensor& tensor) {
  return detail::Access::make<HostTensor<T, M>>(detail::dlpack_cells<T, M>(nullptr, tensor, {}));
}

// Takes over a DLManagedTensor or a DLManagedTensorVersioned, and calls its deleter, from any thread, after the last
// use. On an error it stays the caller's.
template <class T, class M, class Managed>
HostTensor<T, M> from_dlpack(Managed* managed) {
  return detail::Access::make<HostTensor<T, M>>(detail::managed_cells<T, M>(nullptr, managed));
}

// The same two for a tensor on the card that `context` has opened, as Context::borrow does it.
template <class T, class M>
View<T, M> from_dlpack(Context& context, const DLTensor& tensor) {
  return detail::Access::make<View<T, M>>(detail::dlpack_cells<T, M>(&context, tensor, {}));
}

template <class T, class M, class Managed>
View<T, M> from_dlpack(Context& context, Managed* managed) {
  return detail::Access::make<View<T, M>>(detail::managed_cells<T, M>(&context, managed));
}

// Hands the tensor over. Its memory lasts until the result's deleter is called.
template <class T, class M>
DLManagedTensor* to_dlpack(HostTensor<T, M> tensor) {
  static_assert(detail::is_plain<M> && !std::is_const_v<T>,
                "vcc: DLPack takes a writable tensor whose terms are plain axes");
  struct Export {
    HostTensor<T, M> tensor;
    std::optional<DLManagedTensor> managed;
  };
  auto* kept = new Export{std::move(tensor), {}};
  auto& cells = detail::Access::cells(kept->tensor);
  kept->managed = DLManagedTensor{{kept->tensor.data(),
                                   {kDLCPU, 0},
                                   static_cast<int>(M::rank),
                                   detail::dlpack_type<T>(),
                                   cells.sizes.data(),
                                   cells.strides.data(),
                                   0},
                                  kept,
                                  [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); }};
  return &*kept->managed;
}

}  // namespace vcc
