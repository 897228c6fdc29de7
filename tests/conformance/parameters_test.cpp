// Everything that crosses between the host and a kernel.
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "harness/tensors.hpp"

namespace parameters {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
using vcc::bf16, vcc::f16;

inline constexpr vcc::Axis<"Three", 3> Three;

using Scalars = std::tuple<bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float,
                           double, bf16, f16>;

[[device]] Scalars echo(bool a, int8_t b, uint8_t c, int16_t d, uint16_t e, int32_t f, uint32_t g, int64_t h,
                        uint64_t i, float j, const double& k, bf16 l, f16 n) {
  return {a, b, c, d, e, f, g, h, i, j, k, l, n};
}

template <class... Ts>
[[device]] void advance_each(View<Ts, m<N>>... views) {
  const auto advance = []<class T>(View<T, m<N>> view) {
    vcc::parallel_for(view.extent(N), [&](Index i) { view(i) = static_cast<T>(view(i) + 1); });
  };
  (advance(views), ...);
}

[[device]] void many(View<double, m<N>> out, int a1, float a2, int8_t a3, double a4, int a5, float a6, int16_t a7,
                     double a8, int a9, float a10, int64_t a11, double a12, View<const int, m<>> a13, float a14,
                     int a15, double a16, uint8_t a17, float a18, int a19, double a20, int a21, float a22) {
  const auto real = [](auto value) { return static_cast<double>(value); };
  vcc::parallel_for(out.extent(N), [&](Index i) {
    out(i) = std::array{real(a1),  real(a2),  real(a3),  a4,  real(a5),    real(a6),  real(a7),  a8,
                        real(a9),  real(a10), real(a11), a12, real(a13()), real(a14), real(a15), a16,
                        real(a17), real(a18), real(a19), a20, real(a21),   real(a22)}[static_cast<std::size_t>(i)];
  });
}

[[device]] std::array<int16_t, 40> weigh(const std::array<int16_t, 40>& values, std::array<bool, 2> keep,
                                         std::array<float, 0>) {
  std::array<int16_t, 40> result{};
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = keep[i % 2] ? values[i] : int16_t{0};
  return result;
}

template <class T>
[[device]] std::tuple<int, std::type_identity<T>> size_of(std::type_identity<T> type) {
  return {sizeof(T), type};
}

[[device]] std::tuple<std::tuple<int, float>, std::tuple<>, bool> regroup(
    std::tuple<int8_t, std::tuple<View<const int, m<N>>, float>> nested, const std::tuple<>&) {
  const auto& [values, real] = std::get<1>(nested);
  return {{values(std::get<0>(nested)), real}, {}, true};
}

[[device]] void axpy(float a, View<const float, m<N>> x, View<float, m<N>> y) {
  vcc::parallel_for(x.extent(N), [&](Index i) { y(i) += a * x(i); });
}

[[device]] void add_tensors(const HbmTensor<int, m<N>>& from, HbmTensor<int, m<N>>& to) {
  vcc::parallel_for(from.extent(N), [&](Index i) { to.view()(i) += from.view()(i); });
}

[[device]] HbmTensor<int, m<N>> negate_in_place(HbmTensor<int, m<N>> values) {
  const auto view = values.view();
  vcc::parallel_for(view.extent(N), [&](Index i) { view(i) = -view(i); });
  return values;
}

[[device]] std::tuple<HbmTensor<int, m<Col, Row>>, Index, HbmTensor<uint8_t, m<Three>>> transpose(
    vcc::Context& ctx, View<const int, m<Row, Col>> x) {
  auto turned = ctx.alloc<int, m<Col, Row>>(Row(x.extent(Row)), Col(x.extent(Col)));
  auto fixed = ctx.alloc<uint8_t, m<Three>>();
  const auto y = turned.view();
  vcc::parallel_for(x.extent(Col), x.extent(Row), [&](Index c, Index r) { y(c, r) = x(r, c); });
  for (int i = 0; i < 3; ++i) fixed.view()(i) = static_cast<uint8_t>(7 + i);
  return {std::move(turned), x.extent(Row), std::move(fixed)};
}

// Adds neighbours, level by level, with a new scratch tensor for each.
[[device]] int64_t tree_sum(vcc::Context& ctx, Index count) {
  auto level = ctx.alloc<int64_t, m<Row>>(Row(count));
  vcc::parallel_for(count, [&](Index i) { level.view()(i) = i; });
  while (level.extent(Row) > 1) {
    auto next = ctx.alloc<int64_t, m<Row>>(Row((level.extent(Row) + 1) / 2));
    const auto from = level.view();
    const auto to = next.view();
    vcc::parallel_for(to.extent(Row),
                      [&](Index i) { to(i) = from(2 * i) + (2 * i + 1 < from.extent(Row) ? from(2 * i + 1) : 0); });
    level = std::move(next);
  }
  return count == 0 ? 0 : level.view()(0);
}

struct Point {
  int x;
};
static_assert(vcc::DeviceSend<const HbmTensor<f16, m<N>>&> && vcc::DeviceSend<vcc::Context&>);
static_assert(!vcc::DeviceSend<Point> && !vcc::DeviceSend<int*> && !vcc::DeviceSend<long double>);
static_assert(!vcc::DeviceSend<HostTensor<int, m<N>>> && !vcc::DeviceSend<std::tuple<int, std::string>>);
static_assert(!vcc::DeviceSend<std::array<Point, 2>> && !vcc::DeviceSend<int&>);
static_assert(vcc::DeviceFn<axpy, double, const HbmTensor<float, m<N>>&, HbmTensor<float, m<N>>&>);
static_assert(!vcc::DeviceFn<axpy, float, HbmTensor<float, m<N>>&, const HbmTensor<float, m<N>>&>);
static_assert(!vcc::DeviceFn<axpy, float, HbmTensor<float, m<Row>>&, HbmTensor<float, m<Row>>&>);
static_assert(!vcc::DeviceFn<axpy, float> && !vcc::DeviceFn<negate_in_place, HbmTensor<int, m<N>>&>);
static_assert(vcc::Backend<vcc::Cpu> && vcc::Backend<vcc::Npu>);

TEST_CASE("every scalar type goes in and comes back with all its bits") {
  const Scalars low{false, INT8_MIN, 0, INT16_MIN, 0, INT32_MIN, 0, INT64_MIN, 0, -0x1p-149F, -0x1p-1074, -1.5, -2.5};
  const Scalars high{true,      INT8_MAX,   UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX,
                     INT64_MAX, UINT64_MAX, 0.1F,      0.1,       0x1p100,    65504};
  CHECK(launch<echo>(low).get() == low);
  CHECK(launch<echo>(high).get() == high);
}

TEST_CASE("an integer that does not fit its parameter is an error") {
  const auto error_with = [](auto flag, auto small, auto large, auto natural) {
    return error_of([&] { launch<echo>(flag, small, 0, 0, 0, 0, 0, large, natural, 0, 0, 0, 0).get(); });
  };
  CHECK(error_with(1, -128, uint64_t{INT64_MAX}, 5).empty());
  CHECK(error_with(2, 0, 0, 0) == Mentions{"argument 1", "2", "bool", "echo"});
  CHECK(error_with(0, 128, 0, 0) == Mentions{"argument 2", "128", "int8_t"});
  CHECK(error_with(0, -129, 0, 0) == Mentions{"-129"});
  CHECK(error_with(0, 0, UINT64_MAX, 0) == Mentions{"18446744073709551615"});
  CHECK(error_with(0, 0, 0, -1) == Mentions{"-1", "uint64_t"});
}

template <class... Ts>
void check_element_types(std::type_identity<std::tuple<Ts...>>) {
  vcc::Context ctx;
  std::tuple tensors{upload(ctx, counting<Ts>(67))...};
  launch<advance_each<Ts...>>(tensors);
  const auto check = []<class T>(const HbmTensor<T, m<N>>& tensor) {
    CHECK(cells(tensor) == tabulate<T>(67, [](Index i) { return i + 1; }));
  };
  std::apply([&](const auto&... tensor) { (check(tensor), ...); }, tensors);
}

TEST_CASE("a tensor holds any scalar type") { check_element_types(std::type_identity<Scalars>{}); }

TEST_CASE("23 parameters arrive in their places") {
  vcc::Context ctx;
  auto out = ctx.alloc<double, m<N>>(N(22));
  const auto thirteen = HostTensor<int, m<>>::from_vector({13}).to_hbm(ctx);
  launch<many>(out, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, thirteen, 14, 15, 16, 17, 18, 19, 20, 21, 22);
  CHECK(cells(out) == tabulate<double>(22, [](Index i) { return i + 1; }));
}

TEST_CASE("arrays of any length are parameters and results") {
  std::array<int16_t, 40> values{};
  std::array<int16_t, 40> odd{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<int16_t>(-static_cast<int>(i));
    if (i % 2 == 1) odd[i] = values[i];
  }
  CHECK(launch<weigh>(values, std::array{false, true}, std::array<float, 0>{}).get() == odd);
}

TEST_CASE("a type is passed as std::type_identity") {
  CHECK(std::get<0>(launch<size_of<Point>>(std::type_identity<Point>{}).get()) == 4);
}

TEST_CASE("tuples nest, may be empty and may hold tensors") {
  vcc::Context ctx;
  const auto values = upload(ctx, Ints{5, 6, 7});
  const auto result = launch<regroup>(std::tuple{2, std::tuple{values.view(), 0.5}}, std::tuple{}).get();
  CHECK(result == std::tuple{std::tuple{7, 0.5F}, std::tuple{}, true});
}

TEST_CASE("one tuple stands for all the arguments") {
  vcc::Context ctx;
  const auto x = upload<float>(ctx, {1, 2});
  auto y = upload<float>(ctx, {10, 20});
  launch<axpy>(std::tuple{2.0F, x.view(), y.view()});
  launch<axpy>(std::forward_as_tuple(1, x, y));
  CHECK(cells(y) == std::vector<float>{13, 26});
}

TEST_CASE("an axis has one size across the arguments, and a refused launch changes nothing") {
  vcc::Context ctx;
  const auto five = upload(ctx, counting<float>(5));
  auto nine = upload(ctx, counting<float>(9));
  CHECK(error_of([&] { launch<axpy>(1, five, nine).get(); }) == Mentions{"axpy", "axis N", "5", "9"});
  CHECK(cells(nine) == counting<float>(9));
}

TEST_CASE("tensors are passed by reference") {
  vcc::Context ctx;
  auto total = upload(ctx, Ints{1, 2});
  launch<add_tensors>(upload(ctx, Ints{10, 20}), total);
  CHECK(cells(total) == Ints{11, 22});
}

TEST_CASE("a tensor that is moved in and returned is the same memory") {
  vcc::Context ctx;
  auto values = upload(ctx, Ints{1, 2});
  const uint64_t address = values.address();
  const auto result = launch<negate_in_place>(std::move(values)).get();
  CHECK(result.address() == address);
  CHECK(cells(result) == Ints{-1, -2});
}

TEST_CASE("returned tensors have their shapes and their cells, even when empty") {
  vcc::Context ctx;
  const auto [turned, rows, fixed] = launch<transpose>(ctx, counting_matrix<int>(ctx, 2, 3)).get();
  CHECK(turned.extent(Col) == 3);
  CHECK(rows == 2);
  CHECK(cells(turned) == Ints{0, 3, 1, 4, 2, 5});
  CHECK(cells(fixed) == std::vector<uint8_t>{7, 8, 9});

  const auto empty = std::get<0>(launch<transpose>(ctx, counting_matrix<int>(ctx, 0, 3)).get());
  CHECK(empty.extent(Col) == 3);
  CHECK(cells(empty).empty());
}

TEST_CASE("scratch tensors may have any size, and be made in a plain loop") {
  vcc::Context ctx;
  for (const Index count : {0, 1, 17, 100'003}) CHECK(launch<tree_sum>(ctx, count).get() == count * (count - 1) / 2);
}

}  // namespace parameters
