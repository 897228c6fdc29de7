// Moving tensors to, from and between chips.
#include "contexts.hpp"

namespace chips {
namespace {

using vcc::Context, vcc::even, vcc::pad;

TEST_CASE("to_hbm gives each chip its rows, and to_host gathers them") {
  for_each_context([](Context& ctx) {
    const auto host = numbered(4 * ctx.chips(), 3);
    const auto x = host.to_hbm<m<Row % 4, Col>, m<Row / 4>>(ctx);
    CHECK(x.extent(Row) == 4 * ctx.chips());
    CHECK(cells(x) == host.to_vector());
    CHECK(by_rows(x) == host.to_vector());
    for (Index chip = ctx.chip(); ctx.holds(chip); ++chip) {
      CHECK(x.part(chip).origin(Row) == 4 * chip);
      CHECK(x.part(chip).extent(Row) == 4);
      CHECK(cells(x.part(chip)) == cells(host.slice(Row, 4 * chip, 4)));
    }
  });
}

TEST_CASE("with no Chip mapping each chip has a copy") {
  for_each_context([](Context& ctx) {
    const auto x = line({3, 1, 4}).to_hbm(ctx);
    CHECK(cells(x) == Ints{3, 1, 4});
    for (Index chip = ctx.chip(); ctx.holds(chip); ++chip) CHECK(cells(x.part(chip)) == Ints{3, 1, 4});
    CHECK(error_of([&] { x.part(ctx.chips()); }) == Mentions{"there is no chip"});
  });
}

TEST_CASE("a Chip mapping has to have a cell for each chip") {
  for_each_context([](Context& ctx) {
    CHECK(error_of([&] { numbered(28, 1).to_hbm<m<Row % 4, Col>, m<Row / 4>>(ctx); }) ==
          Mentions{"m<Row / 4> with Row = 28 needs 7 chips", "the context has " + std::to_string(ctx.chips())});
    CHECK(error_of([&] { ctx.alloc<int, m<Row % 4>, m<Row / 4>>(Row(9)); }) == Mentions{"4 divides, not 9"});
  });
}

template <class M, class Chip>
struct Way {};

template <class M, class Chip, class... Ms, class... Others>
void go_from(Context& ctx, const HostTensor<int, m<Row, Col>>& host, Way<M, Chip>, Way<Ms, Others>...) {
  const auto x = host.to_hbm<M, Chip>(ctx);
  CHECK(by_rows(x) == host.to_vector());
  const std::vector<Ints> all{by_rows(ctx.respread<Ms, Others>(x))...};
  for (const Ints& values : all) CHECK(values == host.to_vector());
}

template <class... Ways>
void go_between(Context& ctx, const HostTensor<int, m<Row, Col>>& host, Ways... ways) {
  (go_from(ctx, host, ways, ways...), ...);
}

TEST_CASE("a tensor goes from any way of spreading it to any other") {
  for_each_context([](Context& ctx) {
    for (const Index rows : {0, 1, 5, 17})
      go_between(ctx, numbered(rows, 7), Way<m<Row, Col>, even<Row>>{}, Way<m<Col, Row>, even<Row>>{},
                 Way<m<pad(Col, 8) / 2, Row, pad(Col, 8) % 2>, even<Col>>{}, Way<m<Col, Row>, m<>>{});
    if (ctx.chips() != 4) return;
    go_between(ctx, numbered(16, 6), Way<m<Row / 4, Col>, m<Row % 4>>{},  // cyclic
               Way<m<Row / 8, Col, Row % 2>, m<Row / 2 % 4>>{},           // cyclic in blocks
               Way<m<Row % 8, Col % 3>, m<Col / 3, Row / 8>>{},           // a grid
               Way<m<Row % 8, Col>, m<2, Row / 8>>{},                     // two copies of each half
               Way<m<pad(Row, 24) % 6, Col>, m<pad(Row, 24) / 6>>{},      // a short part, and an empty one
               Way<m<Row, Col>, even<Col>>{});
  });
}

TEST_CASE("all_gather puts the whole on each chip") {
  for_each_context([](Context& ctx) {
    const auto host = numbered(9, 2);
    const auto whole = ctx.all_gather(host.to_hbm<m<Row, Col>, even<Row>>(ctx));
    for (Index chip = ctx.chip(); ctx.holds(chip); ++chip) CHECK(cells(whole.part(chip)) == host.to_vector());
  });
}

TEST_CASE("a tensor is copied onto itself across chips") {
  for_each_context([](Context& ctx) {
    const auto host = numbered(7, 7);
    auto x = host.to_hbm<m<Row, Col>, even<Row>>(ctx);
    ctx.copy(x.rename(Row, Col, Col, Row), x);
    CHECK(cells(x) == host.view().to_host<m<Col, Row>>().get().to_vector());
  });
}

TEST_CASE("views of all the chips work on the axes that are not spread") {
  for_each_context([](Context& ctx) {
    auto x = numbered(5, 3).to_hbm<m<Row, Col>, even<Row>>(ctx);
    ctx.fill(x.slice(Col, 1, 1), -1);
    CHECK(cells(x.at(Col, 1)) == Ints(5, -1));
    CHECK(cells(x.at(Col, 2).rename(Row, N)) == Ints{2, 102, 202, 302, 402});
    CHECK(error_of([&] { x.slice(Row, 0, 1); }) == Mentions{"axis Row", "spread over chips", "part(chip)"});
    CHECK(error_of([&] { x.at(Row, 0); }) == Mentions{"axis Row", "spread over chips"});
    CHECK(error_of([&] { x.as<m<N>>(N(15)); }) == Mentions{"axis Row", "spread over chips"});
    CHECK(error_of([&] { x.origin(Row); }) == Mentions{"another origin on each chip"});
    CHECK(error_of([&] { ctx.copy(numbered(6, 3), x); }) == Mentions{"axis Row is 6", "but 5"});
  });
}

TEST_CASE("an axis may be in the Chip mapping alone") {
  for_each_context([](Context& ctx) {
    const Ints values = counting<int>(2 * ctx.chips());
    const auto x = HostTensor<int, m<Part, N>>::from_vector(values, Part(ctx.chips()), N(2)).to_hbm<m<N>, m<Part>>(ctx);
    CHECK(x.extent(Part) == ctx.chips());
    CHECK(cells(x) == values);
    CHECK(cells(x.part(ctx.chip())) == Ints{values.at(2 * ctx.chip()), values.at(2 * ctx.chip() + 1)});
    CHECK(error_of([&] { cells(x.view()); }) == Mentions{"along axis Part", "target lacks"});
  });
}

TEST_CASE("each process loads only its own parts") {
  for_each_context([](Context& ctx) {
    auto x = ctx.alloc<int, m<N>, even<N>>(N(11));
    for (Index chip = ctx.chip(); ctx.holds(chip); ++chip) {
      const auto part = x.part(chip);
      ctx.copy(line(tabulate<int>(part.extent(N), [&](Index i) { return part.origin(N) + i; })), part);
    }
    CHECK(cells(x) == counting<int>(11));
  });
}

TEST_CASE("cells with no value stay so on their way through the chips") {
  for_each_context([](Context& ctx) {
    const std::vector<vcc::Opt<int>> some{1, {}, 3, 4, 5, 6, {}};
    auto x = HostTensor<int, m<N>>::from_buf(some, N(7)).to_hbm<m<N>, even<N>>(ctx);
    CHECK((x.to_host().get().to_buf() == some));
    CHECK((ctx.all_gather(x).to_host().get().to_buf() == some));
    ctx.copy(HostTensor<int, m<vcc::resize(N, 2)>>::from_vector({8, 9}, N(7)), x);
    CHECK((x.to_host().get().to_buf() == std::vector<vcc::Opt<int>>{8, 9, {}, {}, {}, {}, {}}));
  });
}

TEST_CASE("a tensor is copied to and from another context") {
  for_each_context([](Context& ctx) {
    Context other{"cpu"};
    auto x = ctx.alloc<int, m<N>, even<N>>(N(9));
    auto y = other.alloc<int, m<N>>(N(9));
    ctx.copy(upload(other, counting<int>(9)), x);
    other.copy(x, y);
    CHECK(cells(y) == counting<int>(9));
  });
}

TEST_CASE("const memory is shared with each chip, and a placed tensor is placed on each") {
  for_each_context([](Context& ctx) {
    const Ints values{1, 2, 3};
    const auto shared = ctx.share(HostTensor<const int, m<N>>::borrow(values, N(3)));
    auto x = line(values).to_hbm(ctx, vcc::Address{256});
    launch<add>(x, shared);
    CHECK(cells(x) == Ints{2, 4, 6});
    CHECK(x.address() == 256);
    if (ctx.chips() > 1) CHECK(error_of([&] { ctx.share(line(values)); }) == Mentions{"cannot all write"});
  });
}

}  // namespace
}  // namespace chips
