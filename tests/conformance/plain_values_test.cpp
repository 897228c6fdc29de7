// Structs, enums and complex numbers as cells, parameters and results.
#include <complex>
#include <optional>
#include <variant>

#include "host_memory.hpp"

namespace plain_values {

enum class Colour : std::uint8_t { Red, Green, Blue };
enum Level { Low = -2, High = 7 };

struct Padded {
  char tag;
  double weight;
  std::int16_t parts[3];
  Colour colour;

  bool operator==(const Padded&) const = default;
};

struct Rgb {
  std::uint8_t red, green, blue;

  bool operator==(const Rgb&) const = default;
};

struct alignas(128) Wide {
  int cells[50];

  bool operator==(const Wide&) const = default;
};

class Hidden {
 public:
  explicit Hidden(int count) : count_(count), half_(static_cast<float>(count) / 2) {}
  float sum() const { return static_cast<float>(count_) + half_; }
  bool operator==(const Hidden&) const = default;

 private:
  int count_;
  float half_;
};

struct Flags {
  unsigned low : 3;
  int high : 9;

  bool operator==(const Flags&) const = default;
};

template <class T>
T sample(Index i) {
  const int n = hashed(i, 100);
  const auto byte = static_cast<std::uint8_t>(n);
  if constexpr (std::is_same_v<T, Padded>) return {static_cast<char>(n), n + 0.5, {1, byte, -3}, Colour(n % 3)};
  if constexpr (std::is_same_v<T, Rgb>) return {byte, static_cast<std::uint8_t>(i), 9};
  if constexpr (std::is_same_v<T, Wide>) return {{n, static_cast<int>(i), 3}};
  if constexpr (std::is_same_v<T, Hidden>) return Hidden(n);
  if constexpr (std::is_same_v<T, Flags>) return {static_cast<unsigned>(n) % 8, -n};
  if constexpr (std::is_same_v<T, Level>) return n % 2 == 0 ? Low : High;
  if constexpr (std::is_same_v<T, std::complex<double>>) return {n + 0.25, static_cast<double>(i)};
}

template <class T>
[[device]] T exchange_first(std::span<T> cells, const T& value) {
  const T first = cells[0];
  for (T& cell : cells) cell = value;
  return first;
}

TEST_CASE_TEMPLATE("a plain value is a cell, a parameter and a result", T, Padded, Rgb, Wide, Hidden, Flags, Level,
                   std::complex<double>) {
  std::vector<T> cells(67, sample<T>(1));
  CHECK((launch<exchange_first<T>>(cells, sample<T>(2)).get() == sample<T>(1)));
  CHECK(std::ranges::count(cells, sample<T>(2)) == 67);
}

TEST_CASE_TEMPLATE("cells of any size change their layout", T, Padded, Rgb, Wide, Hidden, std::complex<double>) {
  vcc::Context ctx;
  const auto host = HostTensor<T, m<Row, Col>>::from_vector(tabulate<T>(70 * 33, sample<T>), Row(70), Col(33));
  const auto turned = host.template to_hbm<m<Col, Row>>(ctx);
  CHECK(turned.address() % alignof(T) == 0);
  CHECK((cells(turned) == tabulate<T>(70 * 33, [](Index i) { return sample<T>(i % 70 * 33 + i / 70); })));
  auto filled = ctx.alloc<T, m<N>>(N(5));
  ctx.fill(filled.view().slice(N, 1, 3), sample<T>(4));
  const auto some = filled.to_host().get().to_buf();
  CHECK((!some[0] && some[1] == sample<T>(4) && some[3] == sample<T>(4) && !some[4]));
}

// It copies whole cells, of which only the fields were written.
[[device]] HbmTensor<Padded, m<N>> through_scratch(vcc::Context& ctx, View<const int, m<N>> tags) {
  auto scratch = ctx.alloc<Padded, m<N>>(N(tags.extent(N)));
  auto result = ctx.alloc<Padded, m<N>>(N(tags.extent(N)));
  const auto first = scratch.view();
  const auto second = result.view();
  vcc::parallel_for(tags.extent(N), [&](Index i) {
    first(i).tag = static_cast<char>(tags(i));
    first(i).weight = 2;
    for (std::int16_t& part : first(i).parts) part = 4;
    first(i).colour = Colour::Blue;
  });
  vcc::parallel_for(tags.extent(N), [&](Index i) { second(i) = first(tags.extent(N) - 1 - i); });
  return result;
}

TEST_CASE("padding is not taken for an uninitialised cell") {
  vcc::Context ctx;
  const auto found = cells(launch<through_scratch>(ctx, upload(ctx, Ints{1, 2, 3})).get());
  CHECK((found.front() == Padded{3, 2, {4, 4, 4}, Colour::Blue}));
}

struct Table {
  int width, height;
  float weights[300];
};

[[device]] std::pair<float, std::optional<int>> look_up(const Table& table, const int (&places)[2],
                                                        std::variant<int, Hidden> extra) {
  const float more = extra.index() == 0 ? 0 : std::get<Hidden>(extra).sum();
  return {table.weights[places[0] * table.width + places[1]] + more,
          table.height > 0 ? std::optional(table.height) : std::nullopt};
}

TEST_CASE("large values, arrays, variants and pairs travel too") {
  Table table{20, 15, {}};
  table.weights[47] = 8;
  const int places[2] = {2, 7};
  CHECK((launch<look_up>(table, places, Hidden(2)).get() == std::pair(11.0F, std::optional(15))));
  table.height = -1;
  CHECK((launch<look_up>(table, places, 5).get() == std::pair(8.0F, std::optional<int>())));
}

struct Stage {
  std::span<const int> in;
  std::array<View<int, m<N>>, 2> out;
  Rgb gains;
};

struct Outcome {
  HbmTensor<int, m<N>> doubled;
  int count;
};

[[device]] Outcome run_stage(vcc::Context& ctx, const Stage& stage) {
  auto doubled = ctx.alloc<int, m<N>>(N(stage.out[0].extent(N)));
  const auto view = doubled.view();
  for (Index i = 0; i < view.extent(N); ++i) {
    stage.out[0](i) = stage.in[i] * stage.gains.red;
    stage.out[1](i) = stage.in[i] * stage.gains.blue;
    view(i) = 2 * stage.in[i];
  }
  return {std::move(doubled), static_cast<int>(stage.in.size())};
}

TEST_CASE("an aggregate of views, spans and values is sent as its fields") {
  vcc::Context ctx;
  const Ints in{1, 2, 3, 4};
  auto red = ctx.alloc<int, m<N>>(N(3));
  auto blue = ctx.alloc<int, m<N>>(N(3));
  const Outcome outcome = launch<run_stage>(ctx, Stage{in, {red.view(), blue.view()}, {10, 0, 100}}).get();
  CHECK(cells(red) == Ints{10, 20, 30});
  CHECK(cells(blue) == Ints{100, 200, 300});
  CHECK(cells(outcome.doubled) == Ints{2, 4, 6});
  CHECK(outcome.count == 4);
}

static_assert(!vcc::DeviceSend<Padded> && !vcc::DeviceSend<Colour> && !vcc::DeviceSend<std::span<int>> &&
              !vcc::DeviceSend<int*> && !vcc::DeviceSend<Stage> && !vcc::DeviceSend<std::tuple<int, Rgb>> &&
              vcc::DeviceSend<View<Rgb, m<N>>>);

}  // namespace plain_values
