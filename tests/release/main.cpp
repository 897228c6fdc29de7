// A program as it was written for the first release, whose compiler made the fixtures beside it. It is never edited:
// each later vcc has to build it, and to run it from what that release stored.
#include <vcc/vcc.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <tuple>
#include <vector>

namespace released {

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"Row"> Row;
inline constexpr vcc::Axis<"Col"> Col;
inline constexpr vcc::Axis<"Bin", 4> Bin;

[[device]] void axpy(float a, View<const float, m<Col>> x, View<float, m<Col>> y) {
  vcc::parallel_for(x.extent(Col), [&](Index i) { y(i) += a * std::exp2(x(i) - x(i)) * x(i); });
}

[[device]] vcc::HbmTensor<int, m<Row>> row_sums(vcc::Context& ctx, View<const int, m<Row, Col>> x) {
  auto sums = ctx.alloc<int, m<Row>>(Row(x.extent(Row)));
  const auto out = sums.view();
  vcc::parallel_for(x.extent(Row),
                    [&](Index i) { out(i) = vcc::reduce_sum(x.extent(Col), [&](Index j) { return x(i, j); }); });
  return sums;
}

[[device]] std::tuple<int, int> count(View<const int, m<Row>> x, std::array<int, 2> range, View<int, m<Bin>> bins) {
  const int largest = vcc::reduce_max(x.extent(Row), [&](Index i) {
    vcc::require(x(i) >= range[0] && x(i) < range[1], "a value is out of range");
    vcc::atomic_add(bins(x(i) % 4), 1);
    return x(i);
  });
  return {largest, bins(1)};
}

void run(vcc::Context& ctx) {
  std::vector<float> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const auto x = vcc::HostTensor<float, m<Col>>::from_vector(numbers, Col(100)).to_hbm(ctx);
  auto y = ctx.alloc<float, m<Col>>(Col(100));
  ctx.fill(y, 1);
  vcc::launch<axpy>(2, x, y);
  y.to_host().get().save_npy("y.npy");
  std::printf("%g\n", vcc::HostTensor<float, m<Col>>::load_npy("y.npy")(99));

  std::vector<int> cells(135);
  std::iota(cells.begin(), cells.end(), 0);
  const auto matrix = vcc::HostTensor<int, m<Row, Col>>::from_vector(cells, Row(3), Col(45)).to_hbm(ctx);
  const auto sums = vcc::launch<row_sums>(ctx, matrix).get();
  auto bins = ctx.alloc<int, m<Bin>>();
  ctx.fill(bins, 0);
  const auto [largest, odd] = vcc::launch<count>(sums, std::array{0, 10000}, bins).get();
  std::printf("%d %d\n", largest, odd);
  try {
    vcc::launch<count>(sums, std::array{0, 1000}, bins).get();
  } catch (const vcc::Error& error) {
    std::puts(error.what());
  }
}

}  // namespace released

int main() {
  vcc::Context ctx;
  released::run(ctx);
  const vcc::NpuDesc part{.driver = "cpu"};
  std::printf("%s %s %d\n", part.name().c_str(), vcc::kernel_path("out", "a", "a::b", "f").c_str(),
              vcc::Context(part).device() == vcc::Context(vcc::Chips{1, "cpu"}).device());
}
