// Where compiled code rounds.
#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

std::string output_of(const std::string& options, const std::string& source) {
  const Project project;
  write_program(project, "\n#include <cmath>\n#include <cstdio>" + source);
  return project.must("VCC_FALLBACK=error vcc run . " + options).out;
}

TEST_CASE("the bits of a result do not depend on where its tensor lies, with --fast-math or without") {
  for (const std::string options : {"", "--fast-math"}) {
    CAPTURE(options);
    CHECK(output_of(options, R"(
[[device]] void smooth(View<const float, m<N>> x, View<float, m<N>> y, float scale) {
  parallel_for(y.extent(N), [&](Index i) {
    float sum = 0.7F * x(i);
    if (i > 0) sum += 0.1F * x(i - 1);
    if (i + 1 < y.extent(N)) sum -= 0.2F * x(i + 1);
    if (i > 1) sum *= 1.3F;
    y(i) = sum * 0.9F / scale + std::exp(x(i)) / std::sqrt(x(i) + 1) + x(i) * x(i) + 0.3F * scale;
  });
}
int main() {
  constexpr Index n = 1000;
  Context ctx;
  std::vector<float> values(n), first, memory(n + 16);
  for (Index i = 0; i < n; ++i) values[i] = static_cast<float>(i * 7919 % 10007) / 5003;
  const auto x = HostTensor<float, m<N>>::from_vector(values, N(n)).to_hbm(ctx);
  int alike = 0;
  for (int offset = 0; offset < 16; ++offset) {
    const std::span out(memory.data() + offset, n);
    launch<smooth>(x, ctx.share(HostTensor<float, m<N>>::borrow(out, N(n))), 3.7F);
    ctx.sync();
    if (first.empty()) first.assign(out.begin(), out.end());
    alike += std::ranges::equal(first, out);
  }
  std::printf("%d", alike);
})") == "16");
  }
}

TEST_CASE("the source's pragmas hold under --fast-math") {
  CHECK(output_of("--fast-math", R"(
float lost_in_sum(float large, float small) {
#pragma clang fp reassociate(off) contract(off)
  const float sum = large + small;
  return small - (sum - large);
}
float lost_in_product(float a, float b, float product) {
#pragma clang fp reassociate(off) contract(off)
  return a * b - product;
}
[[device]] void errors(View<float, m<N>> x, View<float, m<N>> y, float large, float product) {
  parallel_for(x.extent(N), [&](Index i) {
    x(i) = lost_in_sum(large, x(i));
    y(i) = lost_in_product(y(i), y(i), product);
  });
}
float quotient(float a, float b) {
#pragma float_control(precise, on)
  return a / b;
}
[[device]] int exact_quotients(Index n, float divisor) {
  return reduce_sum(n, [&](Index i) { return int{quotient(float(i * 41), divisor) == float(i)}; });
}
[[device]] float cancelled(float large, float small) { return small - ((large + small) - large); }
int main() {
  Context ctx;
  auto x = ctx.alloc<float, m<N>>(N(100)), y = ctx.alloc<float, m<N>>(N(100));
  ctx.fill(x, 1);
  ctx.fill(y, 4097);
  launch<errors>(x, y, 1e9F, 16785408);
  std::printf("%d ", launch<exact_quotients>(1000, 41).get());
  std::printf("%g %g %g", x.to_host().get()(50), y.to_host().get()(50), launch<cancelled>(1e9F, 1).get());
})") == "1000 1 0 0");
}

}  // namespace
}  // namespace vcc::test
