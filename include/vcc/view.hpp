// A window onto device memory: what kernels read and write.
#pragma once

#include <vcc/detail/cells.hpp>
#include <vcc/detail/check.hpp>
#include <vcc/detail/edits.hpp>
#include <vcc/detail/spread.hpp>
#include <vcc/future.hpp>
#include <vcc/host_tensor.hpp>

#include <type_traits>
#include <utility>

namespace vcc {
namespace detail {

template <class From, class To>
inline constexpr bool can_view = fits(From::form, To::form);

template <class M2, class Whole, class T, class M, class... Given>
Future<HostTensor<std::remove_const_t<T>, M2>> read_back(const Cells<T, M>& cells, Extent<Given>... given) {
  host_only("read a tensor back to the host");
  using Value = std::remove_const_t<T>;
  const auto target = allocate_cells<Value, M2>(nullptr, resolve_sizes<M2, Whole>(whole_sizes<Whole>(cells), given...));
  return {queue_copy(nullptr, transfer<Whole, M2>(cells, target, true)), [](Task* done, const Slot* slots) {
            return Access::make<HostTensor<Value, M2>>(load_cells<Value, M2>(slots, take_result_buffer(done, 0)));
          }};
}

}  // namespace detail

// `View<const T, M>` only reads. On the host a view keeps its tensor alive.
template <class T, class M>
class View {
  static_assert(M::form.regular,
                "vcc: this mapping cuts through the rows of a group, so it can be stored and copied, but not indexed");
  static_assert(
      std::is_const_v<T> || !M::form.repeats(),
      "vcc: this mapping repeats its data, and a writable View has one cell for each coordinate; use View<const T, M>");

  template <class U, class From>
  static constexpr bool accepts =
      (std::is_const_v<T> ? std::is_same_v<const U, T> : std::is_same_v<U, T> && !From::form.repeats()) &&
      detail::can_view<From, M>;

  template <class U, class From, class Chip>
  static constexpr bool accepts_tensor = accepts<U, From> || accepts<U, typename detail::Spreading<From, Chip>::Part>;

 public:
  using Element = T;
  using Layout = M;
  using Whole = M;

  View() = default;

  template <class U, class From>
    requires accepts<U, From>
  View(const View<U, From>& other) : View(detail::Access{}, detail::Access::cells(other)) {}

  template <class U, class From, class Chip>
    requires accepts_tensor<U, From, Chip>
  View(HbmTensor<U, From, Chip>& tensor) : View(detail::Access{}, detail::Access::cells(tensor)) {}

  template <class U, class From, class Chip>
    requires accepts_tensor<U, From, Chip>
  View(HbmTensor<U, From, Chip>&& tensor) : View(tensor) {}  // NOLINT(bugprone-forwarding-reference-overload)

  template <class U, class From, class Chip>
    requires accepts_tensor<const U, From, Chip>
  View(const HbmTensor<U, From, Chip>& tensor) : View(detail::Access{}, detail::Access::cells(tensor)) {}

  // One index for each axis, in the order in which they first appear in M.
  template <class... Indices>
  T& operator()(Indices... indices) const {
    T* cell = cells_.data + cells_.offset(indices...);
    if constexpr (detail::checks_indices && sizeof...(Indices) == M::rank)
      cell = detail::checked(cell, cells_, std::make_index_sequence<M::rank>{}, static_cast<Index>(indices)...);
    return *cell;
  }

  T& operator[](Index index) const
    requires(M::rank == 1)
  {
    return (*this)(index);
  }

  Index size() const
    requires(M::rank == 1)
  {
    return [&]<class A>(detail::AxisList<A>) { return extent(A{}); }(typename M::Axes{});
  }

  template <AnyAxis A>
  Index extent(A) const {
    return cells_.template extent<A>();
  }

  // Where this chip's part of the tensor begins on axis A: 0 unless that is spread. A slice does not move it.
  template <AnyAxis A>
  Index origin(A) const {
    return cells_.template origin<A>();
  }

  // `count` coordinates of axis A from `begin`, indexed from 0. An axis that is split is cut between its tiles.
  template <AnyAxis A>
  auto slice(A axis, Index begin, Index count) const {
    constexpr std::size_t place = Cells::template place<A>();
    static_assert(detail::can_open<A>(M{}), "vcc: slice cannot take an axis out of a group that is cut; use as<>");
    static_assert(M::form.holds_all(place) || M::form.digits_of(place) == 1,
                  "vcc: slice needs an axis that is one term, or whose terms together hold all of it; use as<>");
    constexpr Index tile = M::form.digits[M::form.first_digit(place)].period;
    cells_.refuse_if_spread(place, "cannot slice axis %s, which is spread over chips; take part(chip) first");
    const Index size = extent(axis);
    if (begin < 0 || count < 0 || begin > size || count > size - begin)
      detail::fail("cannot slice axis %s from %d, %d long: its size is %d", A::name, begin, count, size);
    if (count != 0 && (begin % tile != 0 || (count % tile != 0 && begin + count != size)))
      detail::fail("cannot slice axis %s from %d, %d long: it is cut only between its tiles of %d", A::name, begin,
                   count, tile);
    // After a failed assertion above, M keeps more errors from following.
    auto part = relabelled<std::conditional_t<detail::can_open<A>(M{}), detail::SliceOf<M, A>, M>>();
    // An empty slice keeps the address, which then stays inside the buffer.
    detail::Access::cells(part).data += detail::offset_of<M, place>(cells_.strides, count == 0 ? 0 : begin);
    detail::Access::cells(part).sizes[place] = count;
    return part;
  }

  // The view without axis A, at coordinate `index` of it.
  template <AnyAxis A>
  auto at(A axis, Index index) const {
    constexpr std::size_t place = Cells::template place<A>();
    static_assert(detail::can_open<A>(M{}), "vcc: at cannot take an axis out of a group that is cut; use as<>");
    using Rest = detail::Without<M, A>;
    cells_.refuse_if_spread(place, "cannot index axis %s, which is spread over chips; take part(chip) first");
    const Index size = extent(axis);
    if (index < 0 || index >= size) detail::fail("axis %s has no index %d: its size is %d", A::name, index, size);
    detail::Cells<T, Rest> rest{cells_.data + detail::offset_of<M, place>(cells_.strides, index), {}, {}, cells_.owner};
    detail::unrolled<Rest::rank>([&](auto kept) {
      rest.sizes[kept] = cells_.sizes[kept < place ? kept : kept + 1];
      rest.origins[kept] = cells_.origins[kept < place ? kept : kept + 1];
    });
    detail::unrolled<Rest::form.stride_count>([&](auto kept) {
      constexpr std::size_t from = kept < M::form.first_digit(place) ? kept : kept + M::form.digits_of(place);
      rest.strides[kept] = cells_.strides[from];
    });
    return detail::Access::make<View<T, Rest>>(rest);
  }

  // rename(From, To, ...) replaces all the axes at once, so rename(I, J, J, I) swaps two names.
  template <AnyAxis... Pairs>
  auto rename(Pairs...) const {
    using Renamed = typename detail::Renamed<M, Pairs...>::Type;
    detail::check_fixed_sizes<Renamed>(cells_.sizes);
    return relabelled<Renamed>();
  }

  // The same contiguous cells under another mapping. An axis that both mappings have keeps its size, unless given.
  template <class M2, class... Given>
  detail::ViewOf<T, M2> as(Extent<Given>... given) const {
    return detail::reinterpreted<M2, T>(cells_, false, given...);
  }

  // Reads the cells back as they are at this point of the context's queue, laid out as M2.
  template <class M2 = M, class... Given>
  Future<HostTensor<std::remove_const_t<T>, M2>> to_host(Extent<Given>... given) const {
    return detail::read_back<M2, M>(cells_, given...);
  }

 private:
  friend detail::Access;
  using Cells = detail::Cells<T, M>;

  template <class U, class From>
  View(detail::Access, const detail::Cells<U, From>& cells)
      : cells_{cells.data, cells.sizes, cells.strides, cells.owner, cells.origins} {
    // A chip's part may be seen as all there is of its axis. On the host, the launch does this for each chip.
    detail::unrolled<M::rank>([&](auto axis) {
      if constexpr (M::form.holds_all(axis) && !From::form.holds_all(axis))
        if (detail::compiling_kernels || cells.origins[axis] >= 0)
          cells_.sizes[axis] = detail::extent_of<From, axis>(cells.sizes[axis]);
    });
  }

  template <class M2>
  View<T, M2> relabelled() const {
    static_assert(detail::same_digits(M::form, M2::form),
                  "vcc: with a run-time size, this mapping would cut its group elsewhere; use as<>");
    return detail::Access::make<View<T, M2>>(cells_);
  }

  Cells cells_;
};

}  // namespace vcc
