// Partial results, and all_reduce.
#include <cmath>

#include "contexts.hpp"

namespace chips {
namespace {

using vcc::Context, vcc::even, vcc::Reduce;

TEST_CASE("what a kernel writes to a copied tensor from spread data cannot be read until it is reduced") {
  for_each_context([](Context& ctx) {
    const auto x = numbered(6, 2).to_hbm<m<Row, Col>, even<Row>>(ctx);
    auto sums = ctx.alloc<int, m<Col>>(Col(2));
    launch<sum_columns>(x, sums);
    auto returned = launch<column_sums>(ctx, x).get();
    auto copied = ctx.respread<m<Col>, m<>>(sums);
    auto derived = upload(ctx, Ints(2));
    launch<add>(derived, sums.rename(Col, N));
    if (ctx.chips() > 1) {
      CHECK(error_of([&] { cells(sums); }) == Mentions{"sum_columns", "all_reduce"});
      CHECK(error_of([&] { cells(returned); }) == Mentions{"column_sums", "all_reduce"});
      CHECK(error_of([&] { cells(copied); }) == Mentions{"all_reduce"});
      CHECK(error_of([&] { cells(derived); }) == Mentions{"all_reduce"});
      ctx.respread<m<Col>, even<Col>>(sums);
      CHECK(error_of([&] { ctx.sync(); }) == Mentions{"all_reduce"});
    }
    for (const View<int, m<Col>>& partial : {sums.view(), returned.view(), copied.view(), derived.rename(N, Col)}) {
      ctx.all_reduce(partial);
      CHECK(cells(partial) == Ints{1500, 1506});
    }
  });
}

TEST_CASE("on a grid, the chips that have the same part reduce it among themselves") {
  for_each_context([](Context& ctx) {
    if (ctx.chips() != 4) return;
    const auto x = numbered(4, 4).to_hbm<m<Row % 2, Col % 2>, m<Row / 2, Col / 2>>(ctx);
    auto sums = launch<column_sums>(ctx, x).get();
    ctx.all_reduce(sums);
    CHECK(cells(sums) == Ints{600, 604, 608, 612});
  });
}

template <class T>
std::vector<T> reduced(Context& ctx, Reduce operation, const std::vector<T>& first, const std::vector<T>& others) {
  auto x = ctx.alloc<T, m<N>>(N(std::ssize(first)));
  for (Index chip = ctx.chip(); ctx.holds(chip); ++chip)
    ctx.copy(HostTensor<T, m<N>>::from_vector(chip == 0 ? first : others, N(std::ssize(first))), x.part(chip));
  ctx.all_reduce(x, operation);
  return cells(x);
}

TEST_CASE("all_reduce has sums, maxima and minima of every kind of cell") {
  for_each_context([](Context& ctx) {
    if (ctx.chips() == 1) return;
    const auto others = static_cast<int>(ctx.chips() - 1);
    CHECK(reduced<int>(ctx, Reduce::Sum, {1, -2}, {10, 20}) == Ints{1 + 10 * others, -2 + 20 * others});
    CHECK(reduced<int>(ctx, Reduce::Max, {1, -2}, {0, 3}) == Ints{1, 3});
    CHECK(reduced<int>(ctx, Reduce::Min, {1, -2}, {0, 3}) == Ints{0, -2});
    CHECK(reduced<int>(ctx, Reduce::Sum, {}, {}).empty());
    CHECK(reduced<std::uint8_t>(ctx, Reduce::Sum, {255}, {1}).at(0) == others - 1);
    CHECK(reduced<std::uint64_t>(ctx, Reduce::Max, {1}, {UINT64_MAX}).at(0) == UINT64_MAX);
    CHECK(reduced<bool>(ctx, Reduce::Sum, {false, false}, {true, false}) == std::vector{true, false});
    CHECK(float{reduced<vcc::bf16>(ctx, Reduce::Sum, {vcc::bf16(0.5F)}, {vcc::bf16(2.0F)}).at(0)} == 0.5 + 2 * others);
    for (const Reduce operation : {Reduce::Sum, Reduce::Max, Reduce::Min})
      for (const double value : reduced<double>(ctx, operation, {NAN, 1}, {1, NAN})) CHECK(std::isnan(value));
  });
}

TEST_CASE("all_reduce of a view leaves the rest of its tensor alone") {
  for_each_context([](Context& ctx) {
    auto x = numbered(2, 3).to_hbm(ctx);
    ctx.all_reduce(x.at(Col, 1));
    const auto count = static_cast<int>(ctx.chips());
    CHECK(cells(x) == Ints{0, count, 2, 100, 101 * count, 102});
  });
}

TEST_CASE("all_reduce needs copies, on all the context's chips") {
  for_each_context([](Context& ctx) {
    if (ctx.chips() == 1) return;
    auto x = ctx.alloc<int, m<N>, even<N>>(N(8));
    CHECK(error_of([&] { ctx.all_reduce(x); }) == Mentions{"each chip has another part"});
    CHECK(error_of([&] { ctx.all_reduce(x.part(ctx.chip())); }) == Mentions{"all the context's chips"});
  });
}

}  // namespace
}  // namespace chips
