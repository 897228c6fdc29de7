// Where a tensor's cells are. Every tensor type is this, plus a rule of ownership.
#pragma once

#include <vcc/detail/runtime.hpp>
#include <vcc/detail/shape.hpp>
#include <vcc/half.hpp>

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
  static_assert(Scalar<std::remove_const_t<T>>,
                "vcc: a tensor holds bool, 8- to 64-bit integers, float, double, vcc::bf16 or vcc::f16");

  T* data = nullptr;  // a device address, which the host may be unable to read
  PerAxis<M> extents{};
  PerAxis<M> strides{};
  BufferRef owner;

  template <class A>
  Index extent() const {
    static_assert(M::template has<A>, "vcc: this tensor has no such axis");
    constexpr std::size_t place = M::template position<A>;
    constexpr Index fixed = M::sizes[place];
    return fixed == dynamic ? extents[place] : fixed;
  }

  Window window() const { return {owner.get(), data, strides.data()}; }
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
  static ContextState* state(const AnyContext& context) {
    return context.checked_state();
  }
};

template <class T, class M>
Cells<T, M> allocate_cells(ContextState* context, const PerAxis<M>& extents) {
  Allocation memory = allocate(context, count_cells<T>(extents), sizeof(T));
  return {static_cast<T*>(memory.address), extents, dense_strides(extents), std::move(memory.buffer)};
}

// Hands `send` the transfer that stores the tensor `from` in `to`. Axes that only `to` has repeat the data.
template <class T, class U, class From, class... Axes, class Send>
auto transfer(const Cells<T, From>& from, const Cells<U, Mapping<Axes...>>& to, Send send) {
  using To = Mapping<Axes...>;
  static_assert(std::is_same_v<std::remove_const_t<T>, U>,
                "vcc: a copy needs a writable target with the source's element type");
  static_assert((0U + ... + unsigned{From::template has<Axes>}) == From::rank,
                "vcc: the source has an axis that the target lacks");
  [[maybe_unused]] const auto source_stride = [&]<class A>(A) -> Index {
    if constexpr (From::template has<A>) {
      const Index have = from.template extent<A>();
      const Index want = to.template extent<A>();
      if (have != want) fail("axis %s is %d in the source of a copy but %d in its target", A::name, have, want);
      return from.strides[From::template position<A>];
    } else {
      return 0;
    }
  };
  const PerAxis<To> strides{source_stride(Axes{})...};
  return send(Transfer{{from.owner.get(), from.data, strides.data()}, to.window(), to.extents, sizeof(T)});
}

// A tensor's slots: its address, its extents, then its strides.
template <class M>
inline constexpr std::size_t tensor_slots = 1 + 2 * M::rank;

template <class T, class M>
void store_cells(const Cells<T, M>& cells, Slot* slots) {
  slots[0].address = const_cast<std::remove_const_t<T>*>(cells.data);
  unrolled<M::rank>([&](auto axis) {
    slots[1 + axis].bits = cells.extents[axis];
    slots[1 + M::rank + axis].bits = cells.strides[axis];
  });
}

template <class T, class M, bool Dense>
Cells<T, M> load_cells(const Slot* slots, BufferRef owner = {}) {
  Cells<T, M> cells{static_cast<T*>(slots[0].address), {}, {}, std::move(owner)};
  unrolled<M::rank>([&](auto axis) {
    constexpr Index fixed = M::sizes[axis];
    cells.extents[axis] = fixed == dynamic ? slots[1 + axis].bits : fixed;
    cells.strides[axis] = slots[1 + M::rank + axis].bits;
  });
  if constexpr (Dense) cells.strides = dense_strides(cells.extents);
  return cells;
}

}  // namespace detail
}  // namespace vcc
