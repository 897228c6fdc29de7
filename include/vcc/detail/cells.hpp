// Where a tensor's cells are. Every tensor type is this, plus a rule of ownership.
#pragma once

#include <vcc/detail/runtime.hpp>
#include <vcc/detail/shape.hpp>

#include <type_traits>

namespace vcc {

class Context;
template <class T, class M>
class View;
template <class T, class M>
class HostTensor;
template <class T, class M, class Chip = Mapping<>>
class HbmTensor;

namespace detail {

template <class T, class M>
struct Cells {
  T* data = nullptr;  // a device address, which the host may be unable to read
  Sizes<M> sizes{};
  Strides<M> strides{};
  BufferRef owner;
  // Where this chip's part begins. On the host, an axis that is spread over chips has a negative number instead, which
  // tells the runtime how.
  Sizes<M> origins{};

  template <class A>
  static constexpr std::size_t place() {
    static_assert(M::template has<A>, "vcc: this tensor has no such axis");
    return M::template has<A> ? M::template position<A> : 0;
  }

  template <class A>
  Index extent() const {
    if constexpr (M::form.regular) {
      return extent_of<M, place<A>()>(sizes[place<A>()]);
    } else {
      host_only("count the coordinates of a mapping that cuts through the rows of a group");
      return count_coordinates(window(), place<A>());
    }
  }

  // On the host, a view of all the chips cannot do what would differ among them. `format` names the axis.
  void refuse_if_spread(std::size_t axis, const char* format) const {
    if (!compiling_kernels && origins[axis] < 0) fail(format, M::form.names[axis]);
  }

  template <class A>
  Index origin() const {
    refuse_if_spread(place<A>(), "axis %s has another origin on each chip; ask part(chip) for it");
    return origins[place<A>()];
  }

  template <class... Indices>
  Index offset(Indices... indices) const {
    static_assert(sizeof...(Indices) == M::rank, "vcc: a view takes one index for each of its axes");
    static_assert(((std::is_integral_v<Indices> || std::is_enum_v<Indices>) && ...), "vcc: an index is an integer");
    return [&]<std::size_t... Places>(std::index_sequence<Places...>) {
      return (Index{0} + ... + offset_of<M, Places>(strides, static_cast<Index>(indices)));
    }(std::index_sequence_for<Indices...>{});
  }

  Window window() const {
    return {owner.get(), data, &M::form, sizes.data(), strides.data(), sizeof(T), origins.data()};
  }
};

// The one friend of the tensor types and of Context.
struct Access {
  template <class Tensor>
  static auto& cells(Tensor& tensor) {
    return tensor.cells_;
  }
  template <class Tensor, class... Parts>
  static Tensor make(Parts&&... parts) {
    return Tensor(Access{}, std::forward<Parts>(parts)...);
  }
  template <class Tensor>
  static void disown(Tensor& tensor) {
    tensor.lender_ = nullptr;
  }
  template <class AnyContext>
  static void place(AnyContext& context, Index chip, Index chips) {
    context.chip_ = chip;
    context.chips_ = chips;
  }
  template <class AnyContext>
  static ContextState* state(const AnyContext& context) {
    return context.checked_state();
  }
};

template <class T, class M>
Cells<T, M> dense_cells(Allocation memory, const Sizes<M>& sizes) {
  return {static_cast<T*>(memory.address), sizes, dense_strides<M>(sizes), std::move(memory.buffer)};
}

template <class T, class M>
Cells<T, M> allocate_cells(ContextState* context, const Sizes<M>& sizes) {
  return dense_cells<T, M>(allocate(context, count_cells<T, M>(sizes), sizeof(T)), sizes);
}

// The transfer that stores the tensor `from` in `to`. FromAll and ToAll have their axes, with those of a Chip mapping.
template <class FromAll, class ToAll, class T, class U, class From, class To>
Transfer transfer(const Cells<T, From>& from, const Cells<U, To>& to, bool owns_padding) {
  static_assert(std::is_same_v<std::remove_const_t<T>, U>,
                "vcc: a copy needs a writable target with the source's element type");
  static_assert(
      []<class... Axes>(AxisList<Axes...>) { return (ToAll::template has<Axes> && ...); }(typename FromAll::Axes{}),
      "vcc: the source has an axis that the target lacks");
  return {from.window(), to.window(), owns_padding};
}

// A tensor's slots: its address, its sizes, its strides, then its origins.
template <class M>
inline constexpr std::size_t tensor_slots = 1 + 2 * M::rank + M::form.stride_count;

template <class T, class M>
void store_cells(const Cells<T, M>& cells, Slot* slots) {
  slots[0].address = const_cast<std::remove_const_t<T>*>(cells.data);
  unrolled<M::rank>([&](auto axis) { slots[1 + axis].bits = cells.sizes[axis]; });
  unrolled<M::form.stride_count>([&](auto digit) { slots[1 + M::rank + digit].bits = cells.strides[digit]; });
  unrolled<M::rank>([&](auto axis) { slots[tensor_slots<M> - M::rank + axis].bits = cells.origins[axis]; });
}

template <class T, class M>
Cells<T, M> load_cells(const Slot* slots, BufferRef owner = {}) {
  Cells<T, M> cells{static_cast<T*>(slots[0].address), {}, {}, std::move(owner)};
  unrolled<M::rank>([&](auto axis) {
    constexpr Index fixed = M::sizes[axis];
    cells.sizes[axis] = fixed == dynamic ? slots[1 + axis].bits : fixed;
  });
  unrolled<M::form.stride_count>([&](auto digit) { cells.strides[digit] = slots[1 + M::rank + digit].bits; });
  unrolled<M::rank>([&](auto axis) { cells.origins[axis] = slots[tensor_slots<M> - M::rank + axis].bits; });
  return cells;
}

}  // namespace detail
}  // namespace vcc
