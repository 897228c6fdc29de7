// A window onto device memory: what kernels read and write.
#pragma once

#include <vcc/detail/cells.hpp>
#include <vcc/future.hpp>
#include <vcc/host_tensor.hpp>

#include <type_traits>
#include <utility>

namespace vcc {

// `View<const T, M>` only reads. On the host a view keeps its tensor alive.
template <class T, class M>
class View {
 public:
  using Element = T;
  using Layout = M;

  View() = default;

  template <class U, class From>
    requires(std::is_same_v<const U, T> || std::is_same_v<U, T>) && detail::fits<From, M>
  View(const View<U, From>& other) : View(detail::Access{}, detail::Access::cells(other)) {}

  template <class U, class From, class Chip>
    requires std::is_same_v<std::remove_const_t<T>, U> && detail::fits<From, M>
  View(HbmTensor<U, From, Chip>& tensor) : View(tensor.view()) {}

  template <class U, class From, class Chip>
    requires std::is_same_v<std::remove_const_t<T>, U> && detail::fits<From, M>
  View(HbmTensor<U, From, Chip>&& tensor) : View(tensor.view()) {}  // NOLINT(bugprone-forwarding-reference-overload)

  template <class U, class From, class Chip>
    requires std::is_same_v<const U, T> && detail::fits<From, M>
  View(const HbmTensor<U, From, Chip>& tensor) : View(tensor.view()) {}

  // One index for each axis, in the mapping's order.
  template <class... Indices>
  T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == M::rank, "vcc: a view takes one index for each of its axes");
    static_assert(((std::is_integral_v<Indices> || std::is_enum_v<Indices>) && ...), "vcc: an index is an integer");
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) -> T& {
      return cells_.data[(Index{0} + ... + (static_cast<Index>(indices) * cells_.strides[Axes]))];
    }(std::index_sequence_for<Indices...>{});
  }

  template <AnyAxis A>
  Index extent(A) const {
    return cells_.template extent<A>();
  }

  // `count` coordinates of axis A from `begin`, indexed from 0.
  template <AnyAxis A>
  auto slice(A axis, Index begin, Index count) const {
    constexpr std::size_t place = M::template position<A>;
    const Index size = extent(axis);
    if (begin < 0 || count < 0 || begin > size || count > size - begin)
      detail::fail("cannot slice axis %s from %d, %d long: its size is %d", A::name, begin, count, size);
    auto part = relabelled<typename detail::Edited<M, A>::Sliced>();
    // An empty slice keeps the address, which then stays inside the buffer.
    detail::Access::cells(part).data += (count == 0 ? 0 : begin) * cells_.strides[place];
    detail::Access::cells(part).extents[place] = count;
    return part;
  }

  // The view without axis A, at coordinate `index` of it.
  template <AnyAxis A>
  auto at(A axis, Index index) const {
    using Rest = typename detail::Edited<M, A>::Without;
    constexpr std::size_t place = M::template position<A>;
    const Index size = extent(axis);
    if (index < 0 || index >= size) detail::fail("axis %s has no index %d: its size is %d", A::name, index, size);
    detail::Cells<T, Rest> rest{cells_.data + index * cells_.strides[place], {}, {}, cells_.owner};
    detail::unrolled<Rest::rank>([&](auto kept) {
      constexpr std::size_t from = kept < place ? kept : kept + 1;
      rest.extents[kept] = cells_.extents[from];
      rest.strides[kept] = cells_.strides[from];
    });
    return detail::Access::make<View<T, Rest>>(rest);
  }

  // rename(From, To, ...) replaces all the axes at once, so rename(I, J, J, I) swaps two names.
  template <AnyAxis... Pairs>
  auto rename(Pairs...) const {
    using Renamed = typename detail::Renamed<M, Pairs...>::Type;
    detail::unrolled<M::rank>([&](auto axis) { detail::check_extent<Renamed, axis>(cells_.extents[axis]); });
    return relabelled<Renamed>();
  }

  // The same contiguous cells under another mapping. An axis that both mappings have keeps its size, unless given.
  template <class M2, class... Given>
  View<T, M2> as(Extent<Given>... given) const {
    const auto extents = detail::resolve_extents<M2, M>(cells_.extents, given...);
    const Index have = detail::count_cells<T>(cells_.extents);
    const Index want = detail::count_cells<T>(extents);
    if (have != want) detail::fail("cannot read %d cells under a mapping of %d", "", have, want);
    const auto dense = detail::dense_strides(cells_.extents);
    detail::unrolled<M::rank>([&](auto axis) {
      constexpr const char* name = M::names[axis];
      if (have != 0 && cells_.extents[axis] > 1 && cells_.strides[axis] != dense[axis])
        detail::fail("as() needs contiguous cells, but this view has gaps along axis %s", name);
    });
    return detail::Access::make<View<T, M2>>(
        detail::Cells<T, M2>{cells_.data, extents, detail::dense_strides(extents), cells_.owner});
  }

  // Reads the cells back as they are at this point of the context's queue, laid out as M2.
  template <class M2 = M, class... Given>
  Future<HostTensor<std::remove_const_t<T>, M2>> to_host(Extent<Given>... given) const {
    detail::host_only("read a tensor back to the host");
    using Value = std::remove_const_t<T>;
    using Result = HostTensor<Value, M2>;
    const auto target =
        detail::allocate_cells<Value, M2>(nullptr, detail::resolve_extents<M2, M>(cells_.extents, given...));
    detail::Task* task = detail::transfer(cells_, target, [](auto&& copy) { return queue_copy(nullptr, copy); });
    return {task, [](detail::Task* done, const detail::Slot* slots) {
              return detail::Access::make<Result>(
                  detail::load_cells<Value, M2, true>(slots, detail::take_result_buffer(done, 0)));
            }};
  }

 private:
  friend detail::Access;

  template <class U, class From>
  View(detail::Access, const detail::Cells<U, From>& cells)
      : cells_{cells.data, cells.extents, cells.strides, cells.owner} {}

  template <class M2>
  View<T, M2> relabelled() const {
    return detail::Access::make<View<T, M2>>(cells_);
  }

  detail::Cells<T, M> cells_;
};

}  // namespace vcc
