// The same memory of the program's, shared more than once in one launch.
#include <span>

#include "harness/tensors.hpp"

namespace shares {

[[device]] void add_neighbours(View<const int, m<N>> x, View<int, m<N>> y) {
  for (Index i = 1; i < y.extent(N); ++i) y(i) = x(i - 1) + x(i);
}

[[device]] void count_through_both(View<int, m<N>> first, View<int, m<N>> second) {
  for (Index i = 0; i < first.extent(N); ++i) {
    first(i) += 1;
    second(i) *= 2;
  }
}

[[device]] HbmTensor<int, m<N>> mark_and_return(View<const std::uint8_t, m<Row>> bytes, HbmTensor<int, m<N>> numbers) {
  numbers.view()(1) = 0x0500;
  numbers.view()(2) = bytes(4);
  return numbers;
}

template <class T>
auto share(vcc::Context& ctx, std::span<T> memory) {
  return ctx.share(HostTensor<T, m<N>>::borrow(memory, N(std::ssize(memory))));
}

TEST_CASE("an input sees what the launch writes through another share of its memory") {
  vcc::Context ctx;
  Ints values(7, 1);
  const auto x = share<const int>(ctx, std::span(values).first(6));
  launch<add_neighbours>(x, share<int>(ctx, std::span(values).first(6)));
  CHECK(cells(x) == Ints{1, 2, 3, 4, 5, 6});
  launch<add_neighbours>(x, share<int>(ctx, std::span(values).last(6)));
  ctx.sync();
  CHECK(values == Ints{1, 2, 3, 5, 8, 13, 21});
}

TEST_CASE("two outputs may overlap in part, and their gaps stay the program's") {
  vcc::Context ctx;
  Ints values(7);
  const auto every_other = [&](std::size_t first) {
    return ctx.share(HostTensor<int, m<N>>::borrow(std::span(values).subspan(first, 3), N(2), N.stride(2)));
  };
  auto first = every_other(0), second = every_other(2);
  launch<count_through_both>(first, second);
  ctx.sync();
  values[1] = 9;
  launch<count_through_both>(second, first);
  ctx.sync();
  CHECK(values == Ints{2, 9, 4, 0, 1, 0, 0});
}

TEST_CASE("a tensor that overlaps bytes at an odd address may be moved in and returned") {
  vcc::Context ctx;
  Ints values(4);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(values.data()) + 1, 8);
  const auto returned = launch<mark_and_return>(share(ctx, bytes).rename(N, Row), share<int>(ctx, values)).get();
  CHECK(cells(returned) == Ints{0, 0x0500, 5, 0});
}

}  // namespace shares
