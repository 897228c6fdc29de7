// The forms that only a GPU has, against the original bodies, at sizes with edges of every kind.
#include "drivers/gpu/shapes.hpp"

#include <random>

namespace shapes {
namespace {

template <class T>
T some(std::mt19937& random) {
  const auto small = [&] { return static_cast<int>(random() % 257) - 128; };
  if constexpr (std::is_same_v<T, Pixel>) {
    return std::bit_cast<Pixel>(static_cast<std::uint32_t>(random()));
  } else if constexpr (std::is_same_v<T, Point>) {
    return {some<float>(random), some<float>(random)};
  } else {
    return static_cast<T>(std::is_integral_v<T> ? small() : small() / 64.0);
  }
}

template <class T, class... Axes>
auto filled(vcc::Context& ctx, View<T, vcc::Mapping<Axes...>>*, Index rows, Index columns) {
  using Cell = std::remove_const_t<T>;
  const auto extent = [&]<class A>(A) { return std::is_same_v<const A, decltype(Row)> ? rows : columns; };
  std::mt19937 random(sizeof...(Axes) + std::is_const_v<T>);  // NOLINT(bugprone-random-generator-seed)
  const auto values = tabulate<Cell>((extent(Axes{}) * ...), [&](Index) { return some<Cell>(random); });
  return HostTensor<Cell, vcc::Mapping<Axes...>>::from_vector(values, Axes{}(extent(Axes{}))...).to_hbm(ctx);
}

template <auto Kernel, class From, class To>
auto result_of(void (*)(From, To), vcc::Context ctx, Index rows, Index columns) {
  auto x = filled(ctx, static_cast<From*>(nullptr), rows, columns);
  auto y = filled(ctx, static_cast<To*>(nullptr), rows, columns);
  launch<Kernel>(x, y);
  return cells(y);
}

using Sizes = std::initializer_list<std::pair<Index, Index>>;

template <auto... Kernels>
void check(Sizes sizes) {
  const auto are_close = []<class T>(T got, T wanted) {
    if constexpr (std::is_same_v<T, float>) return std::abs(got - wanted) <= 1e-4F * (1 + std::abs(wanted));
    return std::bit_cast<std::array<char, sizeof(T)>>(got) == std::bit_cast<std::array<char, sizeof(T)>>(wanted);
  };
  for (const auto& size : sizes) {
    CAPTURE(size.first);
    CAPTURE(size.second);
    const std::vector<int> agree{
        std::ranges::equal(result_of<Kernels>(Kernels, vcc::Context(), size.first, size.second),
                           result_of<Kernels>(Kernels, vcc::Context("cpu"), size.first, size.second), are_close)...};
    CHECK(agree == Ints(sizeof...(Kernels), 1));
  }
}

TEST_CASE("a reduction that is cut into pieces") {
  check<column_sums, row_sums, channel_peaks, row_variances>(
      {{1, 1}, {30'011, 16}, {50'000, 3}, {4, 100'003}, {3, 65'536}, {70, 90}});
}

TEST_CASE("a transpose through shared memory") {
  check<scaled_transpose, flat_transpose, add_transposed>({{1, 1}, {3, 500}, {500, 3}, {64, 96}, {131, 67}});
}

TEST_CASE("packed cells and structs") {
  check<premultiply, louder, squared_lengths>({{1, 1}, {1, 4099}, {7, 64}, {33, 131}});
}

TEST_CASE("a row that stays in registers, whole or in part") {
  check<rms_norm, log_softmax, above_least>({{5, 1}, {300, 36}, {37, 211}, {600, 768}, {3, 20'000}});
}

TEST_CASE("a contraction in tiles") { check<gram, square_by_rows, two_hops>({{1, 1}, {17, 17}, {64, 64}, {131, 131}}); }

TEST_CASE("a contraction with enough tiles of 4 x 4, and too few of 8 x 8") { check<gram>({{37, 771}}); }

TEST_CASE("a local array too large for the stack") { check<large_frame>({{1, 1}, {300, 40}}); }

}  // namespace
}  // namespace shapes
