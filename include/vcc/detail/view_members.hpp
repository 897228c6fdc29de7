// The members of View that the two kinds of tensor have too.
#pragma once

#include <vcc/detail/cells.hpp>

#include <type_traits>

namespace vcc::detail {

// A view of a mapping that repeats its data only reads, since a write would reach one of the copies.
template <class T, class M>
using ViewOf = View<std::conditional_t<M::form.repeats(), const T, T>, M>;

// The formats of the three ways in which cells may not lie one after another.
struct Contiguity {
  const char* spread;
  const char* gaps;
  const char* padding;
};

// `owns_padding` is false for a view, which may be
// a slice whose padding is its tensor's data.
template <class T, class M>
Index count_contiguous(const Cells<T, M>& cells, bool owns_padding, const Contiguity& refusals) {
  unrolled<M::rank>([&](auto axis) { cells.refuse_if_spread(axis, refusals.spread); });
  check_sizes<M>(cells.sizes);
  const Index count = count_cells<T, M>(cells.sizes);
  if constexpr (M::form.regular) {
    const auto dense = dense_strides<M>(cells.sizes);
    Index held = 1;
    unrolled<M::rank>([&](auto axis) { held *= extent_of<M, axis>(cells.sizes[axis]); });
    unrolled<M::form.stride_count>([&](auto i) {
      constexpr std::size_t axis = M::form.digits[i].axis;
      constexpr Index step = M::form.digits[i].step;
      constexpr const char* name = M::names[axis];
      if (count != 0 && cells.sizes[axis] > step && cells.strides[i] != dense[i]) fail(refusals.gaps, name);
    });
    // A slice has a run-time axis.
    constexpr bool is_fixed = []<class... Axes>(AxisList<Axes...>) {
      return ((Axes::size != dynamic) && ...);
    }(typename M::Axes{});
    if (held != count && !owns_padding && (compiling_kernels || !is_fixed || !begins_buffer(cells.window(), count)))
      fail(refusals.padding, text_of<M>.data());
  }
  return count;
}

template <class M2, class U, class T, class M, class... Given>
ViewOf<U, M2> reinterpreted(const Cells<T, M>& cells, bool owns_padding, Extent<Given>... given) {
  const Index have = count_contiguous(
      cells, owns_padding,
      {"as() needs contiguous cells, but axis %s is spread over chips; take part(chip) first",
       "as() needs contiguous cells, but this view has gaps along axis %s",
       "as() needs contiguous cells, but the padding of this view of %s may not be its own; call as() on the tensor"});
  const auto sizes = resolve_sizes<M2, M>(cells.sizes, given...);
  const Index want = count_cells<T, M2>(sizes);
  if (have != want) fail("as() cannot read %d cells as %s, which has %d", text_of<M2>.data(), have, want);
  Cells<T, M2> result{cells.data, sizes, dense_strides<M2>(sizes), cells.owner};
  unrolled<M2::rank>([&](auto axis) {
    constexpr std::size_t same = find_axis(M::form, M2::names[axis]);
    if constexpr (same != M::rank) result.origins[axis] = cells.origins[same];
  });
  return Access::make<ViewOf<U, M2>>(result);
}

template <class Tensor, class T>
class ViewMembers {
 public:
  auto slice(AnyAxis auto axis, Index begin, Index count) { return self().view().slice(axis, begin, count); }
  auto slice(AnyAxis auto axis, Index begin, Index count) const { return self().view().slice(axis, begin, count); }
  auto at(AnyAxis auto axis, Index index) { return self().view().at(axis, index); }
  auto at(AnyAxis auto axis, Index index) const { return self().view().at(axis, index); }
  auto rename(AnyAxis auto... pairs) { return self().view().rename(pairs...); }
  auto rename(AnyAxis auto... pairs) const { return self().view().rename(pairs...); }

  template <class M2, class... Given>
  ViewOf<T, M2> as(Extent<Given>... given) {
    // A host tensor notes that its cells may be written.
    if constexpr (requires(Tensor tensor) { tensor.data(); }) self().data();
    return reinterpreted<M2, T>(Access::cells(self()), true, given...);
  }
  template <class M2, class... Given>
  View<const T, M2> as(Extent<Given>... given) const {
    return reinterpreted<M2, const T>(Access::cells(self()), true, given...);
  }

 private:
  friend Tensor;
  ViewMembers() = default;

  Tensor& self() { return static_cast<Tensor&>(*this); }
  const Tensor& self() const { return static_cast<const Tensor&>(*this); }
};

}  // namespace vcc::detail
