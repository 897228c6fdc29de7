// How loops are mapped to a GPU, as the build, `vcc inspect` and the PTX show it.
#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

constexpr const char* kernels = R"(
[[device]] void prefix(View<int, m<N>> x) {
  for (Index i = 1; i < x.extent(N); ++i) x(i) += x(i - 1);
}
[[device]] void scale(View<float, m<N>> x) {
  const float factor = x(0);
  parallel_for(x.extent(N), [&](Index i) { x(i) *= factor; });
}
[[device]] void row_sums(View<const float, m<Row, Col>> x, View<float, m<Row>> y) {
  parallel_for(x.extent(Row), [&](Index r) { y(r) = reduce_sum(x.extent(Col), [&](Index c) { return x(r, c); }); });
}
[[device]] void column_sums(View<const float, m<Row, Col>> x, View<float, m<Col>> y) {
  parallel_for(x.extent(Col), [&](Index c) { y(c) = reduce_sum(x.extent(Row), [&](Index r) { return x(r, c); }); });
}
[[device]] void shortest(View<const std::int16_t, m<Row, K>> a, View<const int, m<Col, K>> b, View<int, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    for (Index k = 0; k < a.extent(K); ++k) c(i, j) = std::min(c(i, j), a(i, k) + b(j, k));
  });
}
[[device]] void count(View<const std::uint8_t, m<N>> x, View<int, m<K>> bins) {
  parallel_for(x.extent(N), [&](Index i) { atomic_add(bins(x(i)), 1); });
}
)";

struct Built {
  Built() {
    write_program(project, kernels);
    report = project.must("vcc build --target cuda,opencl").all();
  }

  Project project;
  std::string report;
};

const Built& built() {
  static const Built once;
  return once;
}

std::string shown(const std::string& kernel, const std::string& level = "sm_75") {
  return built().project.must("vcc inspect --asm --level " + level + " vcc-out/main/" + kernel + ".bin").out;
}

TEST_CASE("the build remarks once on a loop that the host runs over a tensor, and not on a single cell") {
  CHECK(built().report == Mentions{"main.cpp:2:", "remark: this loop will be slow on a GPU"});
  CHECK(occurrences(built().report, "remark") == 1);
  CHECK(shown("prefix") == Mentions{"on the host, which copies the cells"});
}

TEST_CASE("consecutive cells are read and written 16 bytes at a time") {
  CHECK(shown("scale") == Mentions{"4 cells at a time where aligned", "ld.global.v4", "st.global.v4", ".target sm_75"});
}

TEST_CASE("a row gets a team that shuffles, and a column gets a thread") {
  CHECK(shown("row_sums") == Mentions{"a warp or a block for each iteration", "across that team, 4 cells", "shfl.sync",
                                      "ld.global.nc.v4", "variant narrow", "variant remapped"});
  CHECK(shown("row_sums", "spirv-1.2") == Mentions{"a warp or a block for each iteration", "!0x"});
  CHECK(shown("column_sums") == Mentions{": GPU threads; with few iterations", "in sequence, in the thread"});
}

TEST_CASE("a loop whose operands belong to a row or a column gets a register tile, whatever it computes") {
  CHECK(shown("shortest") == Mentions{"register tiles", "2 operands staged in shared memory", "ld.shared.v4"});
}

TEST_CASE("a histogram is counted in shared memory") {
  CHECK(shown("count") == Mentions{"16 cells at a time", "its atomics go to shared memory first", ".shared.add"});
}

TEST_CASE("--check does not build for a GPU") {
  const Outcome outcome = built().project.run("vcc build --check --target cuda -o checked");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Mentions{"--check builds for native only"});
}

}  // namespace
}  // namespace vcc::test
