// Loads from places that the data picks, which lanes make with permutes and gathers.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <span>

#include "conformance/original.hpp"

namespace lookups {

inline constexpr vcc::Axis<"Entry", 27> Entry;

using Byte = std::uint8_t;
using In = View<const int, m<N>>;
using Out = View<int, m<N>>;

// Below `limit`, except that some lanes, and some whole vectors, have indices far outside any tensor.
Ints partly_wild(Index count, int limit) {
  constexpr int wild[] = {-1, std::numeric_limits<int>::min(), std::numeric_limits<int>::max(), 1 << 29};
  return tabulate<int>(count, [&](Index i) {
    if (i % 3 == 1 || i / 70 % 4 == 1) return wild[hashed(i, 4)];
    return i % 7 == 0 ? limit - 1 : hashed(i, limit);
  });
}

constexpr int weights[] = {3, -1, 4, -1, 5, -9, 2, -6, 5, -3, 5};
constexpr std::int8_t signs[] = {-128, 127, -1, 0, 1};

[[device]] void look_up_tables(Out y, In keys, View<const int, m<Entry>> table) {
  vcc::parallel_for(y.extent(N), [&](Index i) {
    const int key = keys(i);
    int sum = weights[(key & 7) + 3] + table(key & 15);
    if (key >= 0 && key < 27) sum += 100 * table(key);
    if (key >= 0 && key < 5) sum += 7 * signs[key];
    y(i) = sum;
  });
}

TEST_CASE("small tables are read at each lane's index, and not at an idle lane's") {
  vcc::Context ctx;
  const Ints entries = hashed_cells<int>(27, 1000);
  const auto table = HostTensor<int, m<Entry>>::from_vector(entries).to_hbm(ctx);
  for (const Index n : lane_counts) {
    CAPTURE(n);
    const Ints keys = partly_wild(n, 27);
    auto y = ctx.alloc<int, m<N>>(N(n));
    launch<look_up_tables>(y, upload(ctx, keys), table);
    CHECK(cells(y) == tabulate<int>(n, [&](Index i) {
            const int key = keys[i];
            return weights[(key & 7) + 3] + entries[key & 15] + (key >= 0 && key < 27 ? 100 * entries[key] : 0) +
                   (key >= 0 && key < 5 ? 7 * signs[key] : 0);
          }));
  }
}

inline constexpr vcc::Axis<"Short", 5> Short;
inline constexpr vcc::Axis<"Whole", 8> Whole;
using Padded = vcc::HbmTensor<int, m<pad(Short, 8)>>;

[[device]] void look_up_padding(Out y, Padded& table) {
  const auto whole = table.as<m<Whole>>();
  for (int i = 0; i < 8; ++i) whole(i) = 10 + i;
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = whole(y(i)); });
}

TEST_CASE("a table may reach into its tensor's padding") {
  vcc::Context ctx;
  auto table = ctx.alloc<int, m<pad(Short, 8)>>();
  auto y = upload(ctx, hashed_cells<int>(200, 8));
  launch<look_up_padding>(y, table);
  CHECK(cells(y) == tabulate<int>(200, [](Index i) { return 10 + hashed(i, 8); }));
}

// Enough arithmetic for lanes to be worth their gathers.
unsigned stirred(unsigned bits) {
  for (int round = 0; round < 8; ++round) bits = (bits ^ bits >> 7) * 40503U + 1;
  return bits;
}

template <class T, int Fields>
[[device]] void gather_records(View<unsigned, m<N>> y, Input<int, A> keys, Input<T, B> x) {
  const Index records = x.extent(B) / Fields;
  vcc::parallel_for(y.extent(N), [&](Index i) {
    const int key = keys(i);
    if (key < 0 || key >= records) return;
    unsigned sum = 0;
    for (int f = 0; f < Fields; ++f) sum = 31 * sum + static_cast<unsigned>(x(Fields * key + f));
    y(i) = stirred(sum);
  });
}

template <class T, int Fields>
void check_gather() {
  for (const Index n : lane_counts) {
    for (const int records : {1, 1000}) {
      INFO(n, " lookups among ", records, " records of ", Fields);
      check_as_original<gather_records<T, Fields>>(std::vector<unsigned>(n, 7), partly_wild(n, records),
                                                   hashed_cells<T>(Fields * records, 256));
    }
  }
}

TEST_CASE("bytes, pairs and triples are gathered under a condition, whatever the idle lanes' indices") {
  check_gather<Byte, 3>();
  check_gather<int, 2>();
  check_gather<int, 3>();
}

// Neighbouring lanes have neighbouring cells only while the span is at least as long as a vector.
[[device]] void butterflies(Out x, Input<int, A> twiddles, Index span) {
  const int half = static_cast<int>(span);
  vcc::parallel_for(x.extent(N) / 4, [&](Index index) {
    const int i = static_cast<int>(index);
    const int k = i & (half - 1);
    const int low = 2 * (i - k) + k;
    const int high = low + half;
    const int re = x(2 * high) * twiddles(2 * k) - x(2 * high + 1) * twiddles(2 * k + 1);
    const int im = x(2 * high) * twiddles(2 * k + 1) + x(2 * high + 1) * twiddles(2 * k);
    const int low_re = x(2 * low);
    const int low_im = x(2 * low + 1);
    x(2 * low) = low_re + re;
    x(2 * low + 1) = low_im + im;
    x(2 * high) = low_re - re;
    x(2 * high + 1) = low_im - im;
  });
}

TEST_CASE("the butterflies of an FFT are right for spans shorter and longer than a vector") {
  for (Index span = 1; span <= 256; span *= 2) {
    CAPTURE(span);
    check_as_original<butterflies>(hashed_cells<int>(4 * span * 37, 1000), hashed_cells<int>(2 * span, 19), span);
  }
}

[[device]] void sample(View<unsigned, m<N>> y, In rows, In columns, View<const unsigned, m<Row, Col>> grid) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = stirred(grid(rows(i), columns(i))); });
}

// Another device would copy the whole span.
TEST_CASE("a gather reaches cells that lie more than 2 GiB apart" * doctest::skip(!is_native())) {
  constexpr Index rows = 4;
  constexpr Index columns = 50;
  constexpr Index n = 531;
  vcc::Context ctx;
  for (const Index pitch : {(Index{3} << 26) + 1, columns + 1}) {
    CAPTURE(pitch);
    // Only the pages that are touched take memory.
    const auto size = static_cast<std::size_t>((rows - 1) * pitch + columns);
    void* mapped = mmap(nullptr, size * sizeof(unsigned), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(mapped != MAP_FAILED);
    const std::shared_ptr<void> owner(mapped, [=](void* start) { munmap(start, size * sizeof(unsigned)); });
    const std::span memory(static_cast<unsigned*>(mapped), size);
    for (Index i = 0; i < rows * columns; ++i) memory[i / columns * pitch + i % columns] = static_cast<unsigned>(i + 1);

    const auto grid =
        ctx.share(HostTensor<unsigned, m<Row, Col>>::borrow(memory, Row(rows), Col(columns), Row.stride(pitch)));
    const Ints row = hashed_cells<int>(n, rows);
    const Ints column = tabulate<int>(n, [](Index i) { return 7 * i % columns; });
    auto y = ctx.alloc<unsigned, m<N>>(N(n));
    launch<sample>(y, upload(ctx, row), upload(ctx, column), grid);
    CHECK(cells(y) == tabulate<unsigned>(n, [&](Index i) {
            return stirred(static_cast<unsigned>(row[i] * columns + column[i] + 1));
          }));
    ctx.sync();
  }
}

[[device]] void look_up_part(Out y, View<const int, m<resize(Entry, 5)>> table) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = table(y(i)); });
}

TEST_CASE("a table that holds part of an axis is not read past its end") {
  const auto page = static_cast<std::size_t>(getpagesize());
  auto* mapped =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(mapped + page, page, PROT_NONE) == 0);
  const std::shared_ptr<void> owner(mapped, [=](void* start) { munmap(start, 2 * page); });
  const std::span memory(reinterpret_cast<int*>(mapped + page) - 5, 5);
  std::iota(memory.begin(), memory.end(), 10);

  vcc::Context ctx;
  auto y = upload(ctx, hashed_cells<int>(200, 5));
  launch<look_up_part>(y, ctx.share(HostTensor<int, m<resize(Entry, 5)>>::borrow(memory)));
  CHECK(cells(y) == tabulate<int>(200, [](Index i) { return 10 + hashed(i, 5); }));
  ctx.sync();
}

}  // namespace lookups
