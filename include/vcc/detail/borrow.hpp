// Tensors over memory that the program owns.
#pragma once

#include <vcc/detail/cells.hpp>

#include <span>
#include <tuple>
#include <type_traits>

namespace vcc::detail {

template <class A>
std::tuple<Extent<A>> if_size(Extent<A> size) {
  return {size};
}
template <class A>
std::tuple<> if_size(Stride<A>) {
  return {};
}

// A null `context` means the host's memory.
template <class T, class M, class... Shape>
Cells<T, M> borrowed_cells(ContextState* context, std::span<T> memory, Shape... shape) {
  host_only("make a HostTensor");
  const auto sizes =
      std::apply([](auto... given) { return make_sizes<M>(given...); }, std::tuple_cat(if_size(shape)...));
  Index needed = count_cells<T, M>(sizes);
  Cells<T, M> cells{memory.data(), sizes, dense_strides<M>(sizes), {}};
  const auto room = static_cast<Index>(memory.size());

  if constexpr (std::tuple_size_v<decltype(std::tuple_cat(if_size(shape)...))> != sizeof...(Shape)) {
    static_assert(is_plain<M>, "vcc: strides can be given only for a mapping whose terms are plain axes");
    Strides<M> given{};
    given.fill(dynamic);
    const auto take = [&]<template <class> class Kind, class A>(Kind<A> value) {
      if constexpr (std::is_same_v<Kind<A>, Stride<A>>) {
        if (value.cells < 0) fail("axis %s cannot have the negative stride %d", A::name, value.cells);
        given[cells.template place<A>()] = value.cells;
      }
    };
    (take(shape), ...);
    cells.strides = given;
    needed = complete_strides(M::form, sizes.data(), cells.strides.data(), !std::is_const_v<T>);
    if (room < needed)
      fail("the span has %d cells, but %s with these strides reaches over %d", text_of<M>.data(), room, needed);
  } else if (room != needed) {
    fail("the span has %d cells, but %s has %d; cut the span, or give the rows their stride", text_of<M>.data(), room,
         needed);
  }
  cells.owner =
      adopt(context, const_cast<std::remove_const_t<T>*>(memory.data()), needed, sizeof(T), alignof(T), {}).buffer;
  cells.data = static_cast<T*>(first_cell(cells.owner.get()));
  return cells;
}

}  // namespace vcc::detail
