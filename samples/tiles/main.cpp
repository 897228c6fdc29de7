// Three kernels, written once, and timed on plain and on tiled matrices.
#include <vcc/vcc.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <type_traits>

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"I"> I;
inline constexpr vcc::Axis<"J"> J;
inline constexpr vcc::Axis<"K"> K;

// A side of 1 stands for plain rows.
template <auto A, auto B, Index Side>
using Layout = std::conditional_t<Side == 1, m<A, B>, m<A / Side, B / Side, A % Side, B % Side>>;

template <auto A, auto B, Index Side>
using Input = View<const float, Layout<A, B, Side>>;

template <Index Side>
[[device]] void add(Input<I, J, Side> a, Input<I, J, Side> b, View<float, Layout<I, J, Side>> c) {
  vcc::parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) { c(i, j) = a(i, j) + 2 * b(i, j); });
}

template <Index Side>
[[device]] void row_sums(Input<I, J, Side> a, View<float, m<I>> sums) {
  vcc::parallel_for(a.extent(I),
                    [&](Index i) { sums(i) = vcc::reduce_sum(a.extent(J), [&](Index j) { return a(i, j); }); });
}

template <Index Side>
[[device]] void matmul(Input<I, K, Side> a, Input<K, J, Side> b, View<float, Layout<I, J, Side>> c) {
  vcc::parallel_for(c.extent(I), c.extent(J), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}

// The best of the launches that fit in 0.3 seconds.
template <auto Kernel, class... Arguments>
double microseconds(Arguments&&... arguments) {
  using Clock = std::chrono::steady_clock;
  auto best = Clock::duration::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds(300); Clock::now() < end;) {
    const auto start = Clock::now();
    vcc::launch<Kernel>(arguments...).get();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double, std::micro>(best).count();
}

template <Index Side>
void print_row(vcc::Context& ctx) {
  const auto ones = [&](Index size) {
    auto matrix = ctx.alloc<float, Layout<I, J, Side>>(I(size), J(size));
    ctx.fill(matrix, 1).get();
    return matrix;
  };
  std::printf("%4d", static_cast<int>(Side));
  for (const Index size : {192, 4032})
    std::printf("%14.1f", microseconds<add<Side>>(ones(size), ones(size), ones(size)));
  for (const Index size : {192, 4032})
    std::printf("%14.1f", microseconds<row_sums<Side>>(ones(size), ctx.alloc<float, m<I>>(I(size))));
  std::printf("%14.1f\n", microseconds<matmul<Side>>(ones(960).rename(J, K), ones(960).rename(I, K), ones(960)));
}

int main() {
  vcc::Context ctx;
  std::printf("side%14s%14s%14s%14s%14s    (microseconds)\n", "add 192", "add 4032", "row_sums 192", "row_sums 4032",
              "matmul 960");
  print_row<1>(ctx);
  print_row<64>(ctx);
  print_row<32>(ctx);
  print_row<24>(ctx);
}
