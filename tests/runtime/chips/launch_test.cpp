// A launch on every chip, and what its results mean.
#include "contexts.hpp"

namespace chips {
namespace {

using vcc::Context, vcc::even, vcc::pad;

TEST_CASE("a kernel sees its chip's part from 0, and origin says where that is") {
  for_each_context([](Context& ctx) {
    const auto check = [](auto x) {
      launch<number>(x);
      CHECK(by_rows(x) == numbered(x.extent(Row), x.extent(Col)).to_vector());
    };
    check(ctx.alloc<int, m<Row % 4, Col>, m<Row / 4>>(Row(4 * ctx.chips()), Col(3)));
    for (const Index rows : {0, 1, 10, 3001}) check(ctx.alloc<int, m<Row, Col>, even<Row>>(Row(rows), Col(50)));
    check(ctx.alloc<int, m<Row, Col>, even<Col>>(Row(2), Col(11)));
    if (ctx.chips() != 4) return;
    check(ctx.alloc<int, m<Row % 3, Col % 5>, m<Row / 3, Col / 5>>(Row(6), Col(10)));
    check(ctx.alloc<int, m<pad(Row, 16) % 4, Col>, m<pad(Row, 16) / 4>>(Row(10), Col(2)));
  });
}

TEST_CASE("a kernel reads its own rows of a tensor that each chip has whole") {
  for_each_context([](Context& ctx) {
    const Ints values = counting<int>(4 * ctx.chips());
    auto part = ctx.alloc<int, m<Row % 4>, m<Row / 4>>(Row(std::ssize(values)));
    launch<take_own>(part, upload(ctx, values).rename(N, Row));
    CHECK(cells(part) == values);
  });
}

TEST_CASE("a parameter cannot count rows that a chip does not have") {
  for_each_context([](Context& ctx) {
    if (ctx.chips() != 2) return;
    auto part = ctx.alloc<int, m<pad(Row, 8) % 4>, m<pad(Row, 8) / 4>>(Row(7));
    CHECK(error_of([&] { launch<take_own>(part, upload(ctx, Ints(7)).rename(N, Row)).get(); }) ==
          Mentions{"chip 1 holds 3 of axis Row", "m<Row % 4> has 4", "take_own"});
  });
}

TEST_CASE("arguments that share an axis have to be spread alike") {
  for_each_context([](Context& ctx) {
    if (ctx.chips() != 2) return;
    auto blocks = line(counting<int>(8)).to_hbm<m<N % 4>, m<N / 4>>(ctx);
    launch<add>(blocks, line(counting<int>(8)).to_hbm<m<N>, even<N>>(ctx));
    CHECK(cells(blocks) == Ints{0, 2, 4, 6, 8, 10, 12, 14});
    CHECK(error_of([&] { launch<add>(blocks, line(Ints(8)).to_hbm<m<N / 2>, m<N % 2>>(ctx)); }) ==
          Mentions{"axis N", "in another way", "respread"});
    CHECK(error_of([&] { launch<add>(blocks, upload(ctx, Ints(8))); }) == Mentions{"axis N is 4", "but 8"});
    CHECK(error_of([&] { launch<add>(blocks, blocks.part(ctx.chip())); }) == Mentions{"on other chips"});
  });
}

TEST_CASE("structs are spread and returned, and every chip reads the program's containers") {
  for_each_context([](Context& ctx) {
    const auto host =
        HostTensor<Tally, m<N>>::from_vector(std::vector<Tally>(3 * ctx.chips(), {'a', 2}), N(3 * ctx.chips()));
    const auto spread = host.to_hbm<m<N>, even<N>>(ctx);
    CHECK(spread.to_host().get().to_vector().back().mark == 'a');
    for (const Tally& each : launch<add_up>(spread, Ints{10}).each()) CHECK(each.count == 60);
    CHECK(launch<add_up>(host.to_hbm(ctx), Ints{10}).get().count == 60 * ctx.chips());
  });
}

TEST_CASE("a kernel asks which chip it is on") {
  for_each_context([](Context& ctx) {
    const auto places = launch<where>(ctx).each();
    REQUIRE(std::ssize(places) == ctx.chips());
    for (Index chip = 0; chip < ctx.chips(); ++chip) CHECK((places.at(chip) == std::array{chip, ctx.chips()}));
    CHECK(launch<count_chips>(ctx).get() == ctx.chips());
    if (ctx.chips() > 1) CHECK(error_of([&] { launch<where>(ctx).get(); }) == Mentions{"different values", "each()"});
  });
}

TEST_CASE("a number from data that is spread is each chip's own, even where they are equal") {
  for_each_context([](Context& ctx) {
    const auto ones = line(Ints(5 * ctx.chips(), 1));
    CHECK(launch<total>(ones.to_hbm(ctx)).get() == 5 * ctx.chips());
    const auto sums = launch<total>(ones.to_hbm<m<N>, even<N>>(ctx));
    CHECK(sums.each() == Ints(ctx.chips(), 5));
    if (ctx.chips() == 1) CHECK(sums.get() == 5);
    if (ctx.chips() > 1) CHECK(error_of([&] { sums.get(); }) == Mentions{"a result of its own", "each()", "total"});
  });
}

TEST_CASE("copies that may differ are compared before they are read as one") {
  for_each_context([](Context& ctx) {
    auto x = ctx.alloc<int, m<N>>(N(3));
    launch<stamp>(ctx, x, 0);
    CHECK(cells(x) == Ints{0, 1, 2});
    if (ctx.chips() == 1) return;
    launch<stamp>(ctx, x, 10);
    auto y = upload(ctx, Ints(3));
    launch<add>(y, x);
    CHECK(error_of([&] { cells(y); }) == Mentions{"differ between chips 0 and 1", "all_reduce"});
    ctx.fill(x, 7);
    CHECK(cells(x) == Ints(3, 7));
    if (ctx.holds(1)) launch<set>(x.part(1), 8);
    CHECK(error_of([&] { cells(x); }) == Mentions{"differ between chips 0 and 1"});
  });
}

TEST_CASE("a returned tensor is spread as the arguments are") {
  for_each_context([](Context& ctx) {
    const auto host = numbered(7, 3);
    const auto x = host.to_hbm<m<Row, Col>, even<Row>>(ctx);
    const auto y = launch<transposed>(ctx, x).get();
    CHECK(y.extent(Row) == 7);
    CHECK(by_rows(y) == host.to_vector());
    CHECK(cells(launch<transposed>(ctx, y.rename(Col, Row, Row, Col)).get()) == host.to_vector());
    CHECK(by_rows(launch<transposed>(ctx, host.to_hbm(ctx)).get()) == host.to_vector());
    CHECK(error_of([&] { launch<transposed>(ctx, x).each(); }) == Mentions{"hold no tensor"});
    if (ctx.chips() != 2) return;
    const auto halves = HostTensor<int, m<Row8>>::from_vector(counting<int>(8)).to_hbm<m<Row8 % 4>, m<Row8 / 4>>(ctx);
    CHECK(cells(launch<plus_origin>(ctx, halves).get()) == Ints{0, 1, 2, 3, 404, 405, 406, 407});
    CHECK(error_of([&] { launch<outer>(ctx, x.at(Col, 0), x.at(Col, 0).rename(Row, Col)); }) ==
          Mentions{"Row and Col", "the same chips"});
  });
}

TEST_CASE("a failure on one chip fails the launch everywhere, and the context goes on") {
  for_each_context([](Context& ctx) {
    const Index last = ctx.chips() - 1;
    CHECK(error_of([&] { launch<fail_on>(ctx, last).get(); }) ==
          Mentions{last == 0 ? "" : std::to_string(last) + ": ", "the chosen one"});
    launch<fail_on>(ctx, 0);
    CHECK(error_of([&] { ctx.sync(); }) == Mentions{"the chosen one"});
    CHECK(launch<total>(upload(ctx, Ints{1, 2})).get() == 3);
  });
}

TEST_CASE("a dry run skips the launch on every chip, and gives results their shapes") {
  for_each_context([](Context& ctx) {
    auto x = ctx.alloc<int, m<Row, Col>, even<Row>>(Row(7), Col(3));
    ctx.fill(x, 5);
    {
      const vcc::DryRun dry;
      launch<number>(x);
      CHECK(launch<transposed>(ctx, x).get().extent(Row) == 7);
      auto sums = launch<column_sums>(ctx, x).get();
      ctx.all_reduce(sums);
      CHECK(sums.to_host().get().extent(Col) == 3);
      CHECK(launch<total>(x.at(Col, 0).rename(Row, N)).each() == Ints(ctx.chips(), 0));
    }
    CHECK(cells(x) == Ints(21, 5));
  });
}

}  // namespace
}  // namespace chips
