// Kernels on tiled, padded and shared tensors.
#include <algorithm>
#include <bit>
#include <optional>

#include "harness/tensors.hpp"

namespace layouts {

using vcc::group;
using vcc::pad;

using Plain = m<Row, Col>;
using Tiled = m<Row / 4, Col / 16, Row % 4, Col % 16>;
using Ragged = m<pad(Row, 9) / 3, pad(Col, 50) / 10, pad(Row, 9) % 3, pad(Col, 50) % 10>;

template <class M>
[[device]] void label(View<int, M> grid) {
  vcc::parallel_for(grid.extent(Row), grid.extent(Col),
                    [&](Index r, Index c) { grid(r, c) = static_cast<int>(100 * r + c); });
}

[[device]] int sum_of_tile_row(View<const int, Tiled> grid, Index begin, Index row) {
  const auto line = grid.slice(Col, begin, 16).at(Row, row).rename(Col, N);
  return vcc::reduce_sum(line.extent(N), [&](Index i) { return line(i); });
}

[[device]] HbmTensor<int, Tiled> retiled(vcc::Context& ctx, const HbmTensor<int, Plain>& from) {
  auto result = ctx.alloc<int, Tiled>(Row(from.extent(Row)), Col(from.extent(Col)));
  const auto x = from.view();
  const auto y = result.view();
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { y(r, c) = x(r, c); });
  return result;
}

[[device]] int read_as_tiles(View<const int, m<N>> cells, Index r, Index c) {
  return cells.as<Tiled>(Row(4), Col(32))(r, c);
}

[[device]] void add_every_other(View<const int, m<2, N / 2>> part, View<int, m<N>> all) {
  vcc::parallel_for(part.extent(N), [&](Index i) { all(2 * i) += part(i); });
}

[[device]] void add_one(View<int, Plain> x) {
  vcc::parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { x(r, c) += 1; });
}

template <class Half>
[[device]] void narrow(View<const std::uint32_t, m<N>> bits, View<Half, m<N>> halves, View<std::uint32_t, m<N>> back) {
  vcc::parallel_for(bits.extent(N), [&](Index i) {
    halves(i) = std::bit_cast<float>(bits(i));
    back(i) = std::bit_cast<std::uint32_t>(static_cast<float>(halves(i)));
  });
}

Ints labels(Index rows, Index columns) {
  return tabulate<int>(rows * columns, [&](Index i) { return 100 * (i / columns) + i % columns; });
}

template <class Tensor>
Ints plain(const Tensor& tensor) {
  return tensor.template to_host<Plain>().get().to_vector();
}

TEST_CASE("a kernel indexes tiled and padded tensors logically, and leaves padding empty") {
  vcc::Context ctx;
  auto tiled = ctx.alloc<int, Tiled>(Row(8), Col(48));
  launch<label<Tiled>>(tiled);
  CHECK(plain(tiled) == labels(8, 48));
  CHECK(cells(tiled)[64 + 16 + 1] == 117);

  auto ragged = ctx.alloc<int, Ragged>(Row(7), Col(43));
  launch<label<Ragged>>(ragged);
  CHECK(plain(ragged) == labels(7, 43));
  CHECK(std::ranges::count(ragged.to_host().get().to_buf(), std::optional<int>()) == 9 * 50 - 7 * 43);

  auto padded = ctx.alloc<int, m<pad(group(Row, pad(Col, 8)), 30)>>(Row(3), Col(5));
  launch<label<Plain>>(padded);
  CHECK(plain(padded) == labels(3, 5));
}

TEST_CASE("a write through a slice of tiles touches nothing else") {
  vcc::Context ctx;
  auto tiled = ctx.alloc<int, Tiled>(Row(8), Col(48));
  ctx.fill(tiled, -1);
  launch<label<Tiled>>(tiled.slice(Row, 4, 4).slice(Col, 16, 16));
  CHECK(plain(tiled) == tabulate<int>(384, [](Index i) {
          return i / 48 >= 4 && i % 48 / 16 == 1 ? 100 * (i / 48 - 4) + i % 48 - 16 : -1;
        }));
}

TEST_CASE("a kernel allocates, slices and reinterprets tiles, with the host's errors") {
  vcc::Context ctx;
  const auto tiled = launch<retiled>(ctx, counting_matrix<int>(ctx, 8, 32)).get();
  CHECK(plain(tiled) == counting<int>(256));
  CHECK(launch<sum_of_tile_row>(tiled, 16, 5).get() == 16 * (5 * 32 + 16) + 120);
  CHECK(launch<read_as_tiles>(upload(ctx, counting<int>(128)), 1, 17).get() == 64 + 16 + 1);
  CHECK(error_of([&] { launch<sum_of_tile_row>(tiled, 8, 0).get(); }) == Mentions{"Col", "tiles of 16"});
  CHECK(error_of([&] { launch<retiled>(ctx, counting_matrix<int>(ctx, 6, 32)).get(); }) ==
        Mentions{"Row / 4", "not 6"});
}

TEST_CASE("an axis that is held in part has its full size in a launch, and its own extent") {
  vcc::Context ctx;
  const auto host = HostTensor<int, m<N>>::from_vector({1, 2, 3, 4}, N(4));
  auto all = host.to_hbm(ctx);
  launch<add_every_other>(host.to_hbm<m<2, N / 2>>(ctx), all);
  CHECK(cells(all) == Ints{2, 2, 6, 4});
}

TEST_CASE("after sync, shared memory has the kernels' writes between untouched gaps, and kernels have the program's") {
  vcc::Context ctx;
  Ints values = counting<int>(8);
  auto shared = ctx.share(HostTensor<int, Plain>::borrow(values, Row(2), Col(3), Row.stride(5)));
  launch<add_one>(shared).get();
  values[3] = -3;
  ctx.sync();
  CHECK(values == Ints{1, 2, 3, -3, 4, 6, 7, 8});
  values[0] = 50;
  launch<add_one>(shared);
  ctx.sync();
  CHECK(values[0] == 51);
}

TEST_CASE("memory that is shared twice, or whose tensor is dropped, loses no write") {
  vcc::Context ctx;
  const auto host = HostTensor<int, Plain>::from_vector({0, 10}, Row(1), Col(2));
  auto first = ctx.share(host), second = ctx.share(host);
  for (auto* tensor : {&first, &second, &first}) launch<add_one>(*tensor);
  launch<add_one>(ctx.share(host));
  ctx.sync();
  CHECK(host.to_vector() == Ints{4, 14});
}

TEST_CASE("a shared tensor with a pitch can be a tensor parameter") {
  vcc::Context ctx;
  Ints values = counting<int>(4 * 20);
  const auto shared = ctx.share(HostTensor<int, Plain>::borrow(values, Row(4), Col(16), Row.stride(20)));
  CHECK(plain(launch<retiled>(ctx, shared).get()) == tabulate<int>(64, [](Index i) { return i / 16 * 20 + i % 16; }));
}

TEST_CASE("a tensor is placed at its address, unless a live one is there") {
  vcc::Context ctx;
  const auto host = HostTensor<int, Plain>::from_vector(counting<int>(4), Row(2), Col(2));
  auto first = host.to_hbm(ctx, vcc::Address{4096});
  const auto next = host.to_hbm<m<Col, Row>>(ctx, vcc::Address{4096 + 16});
  CHECK(first.address() == vcc::Address{4096});
  launch<add_one>(first);
  CHECK(cells(first) == Ints{1, 2, 3, 4});
  CHECK(cells(next) == Ints{0, 2, 1, 3});
  CHECK(error_of([&] { host.to_hbm(ctx, vcc::Address{4096 - 12}); }) == Mentions{"overlap", "4096"});
  CHECK(error_of([&] { host.to_hbm(ctx, vcc::Address{2}); }) == Mentions{"multiple", "4 bytes"});

  // Queued work is the last to hold it.
  launch<add_one>(counting_matrix<int>(ctx, 2000, 2000));
  launch<add_one>(first);
  first = {};
  CHECK(cells(host.to_hbm(ctx, vcc::Address{4096})) == counting<int>(4));
}

TEST_CASE_TEMPLATE("a 16-bit float rounds to nearest even, with the host's bits", Half, vcc::bf16, vcc::f16) {
  // Each of its values, each midpoint between two, and the floats on either side of that.
  std::vector<std::uint32_t> bits;
  std::vector<std::uint16_t> wanted;
  const auto value = [](unsigned pattern) {
    return static_cast<float>(Half::from_bits(static_cast<std::uint16_t>(pattern)));
  };
  for (unsigned low = 0; value(low + 1) < std::numeric_limits<float>::infinity(); ++low) {
    const auto middle = std::bit_cast<std::uint32_t>(static_cast<float>((double{value(low)} + value(low + 1)) / 2));
    const unsigned sign = low % 3 == 0 ? 0x8000 : 0;
    for (const auto& [from, to] : {std::pair{std::bit_cast<std::uint32_t>(value(low)), low},
                                   {middle - 1, low},
                                   {middle, low + low % 2},
                                   {middle + 1, low + 1}}) {
      bits.push_back(from | sign << 16);
      wanted.push_back(static_cast<std::uint16_t>(to | sign));
    }
  }
  for (const std::uint32_t special : {0x7f7fffffU, 0xff800000U, 0x7fc00000U, 0x7f800001U}) {
    bits.push_back(special);
    wanted.push_back(Half(std::bit_cast<float>(special)).bits());
  }

  vcc::Context ctx;
  auto halves = ctx.alloc<Half, m<N>>(N(std::ssize(bits)));
  auto back = ctx.alloc<std::uint32_t, m<N>>(N(std::ssize(bits)));
  launch<narrow<Half>>(upload(ctx, bits), halves, back);
  const std::vector<Half> found = cells(halves);
  CHECK(tabulate<std::uint16_t>(std::ssize(bits), [&](Index i) { return found[static_cast<std::size_t>(i)].bits(); }) ==
        wanted);
  CHECK(cells(back) == tabulate<std::uint32_t>(std::ssize(bits), [&](Index i) {
          return std::bit_cast<std::uint32_t>(value(wanted[static_cast<std::size_t>(i)]));
        }));
}

}  // namespace layouts
