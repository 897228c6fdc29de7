// Which loop nests become products, sweeps and pipelines. The conformance suite checks their results.
#include <nlohmann/json.hpp>

#include <map>
#include <string>

#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

constexpr const char* matrices = R"(
using Left = View<const float, m<Row, K>>;
using Right = View<const float, m<K, Col>>;
using Image = View<const float, m<Row, Col>>;
using Result = View<float, m<Row, Col>>;
)";

// By kernel, the schedules of all the loops of the default variant, a line each.
std::map<std::string, std::string> schedules_of(const std::string& source) {
  const Project project;
  write_program(project, matrices + source);
  project.must("vcc build . --target native:x86-64-v3");
  const auto report = nlohmann::json::parse(project.must("vcc inspect --json vcc-out").out);
  std::map<std::string, std::string> schedules;
  for (const auto& kernel : report.at("kernels"))
    for (const auto& loop : kernel.at("images").at(0).at("variants").at(0).at("loops"))
      schedules[kernel.at("name")] += loop.at("schedule").get<std::string>() + '\n';
  return schedules;
}

TEST_CASE("each spelling of a matrix product is packed, with the same tile") {
  const auto schedules = schedules_of(R"(
[[device]] void reduced(Left a, Right b, Result c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    c(i, j) = reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(k, j); });
  });
}
[[device]] void in_the_cell(Left a, Right b, Result c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    if (j <= i)
      for (int k = 0; k < a.extent(K); ++k) c(i, j) += a(i, k) * b(k, j);
  });
}
[[device]] void bounded(Left a, Right b, Result c) {
  parallel_for(c.extent(Row), [&](Index i) {
    parallel_for(i + 1, [&](Index j) {
      float sum = 0;
      for (Index k = j; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    });
  });
}
[[device]] void by_rows(Left a, Right b, Result c) {
  parallel_for(c.extent(Row), [&](Index i) {
    for (Index k = 0; k < a.extent(K); ++k) parallel_for(c.extent(Col), [&](Index j) { c(i, j) += a(i, k) * b(k, j); });
  });
})");
  CHECK(schedules.size() == 4);
  for (const auto& [name, schedule] : schedules) {
    INFO(name);
    CHECK(schedule == Mentions{"product threads", "lanes=8 interleave=3 rows=4"});
  }
}

TEST_CASE("a product whose terms must not be fused is not packed") {
  CHECK(schedules_of(R"(
[[device]] void unfused(Left a, Right b, Result c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
#pragma clang fp contract(off)
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
})")
            .at("unfused") != Mentions{"product"});
}

TEST_CASE("a convolution that tests its borders is a product") {
  CHECK(schedules_of(R"(
[[device]] void convolve(View<const float, m<K, Row, Col>> in, View<const float, m<N, K>> w,
                         View<float, m<N, Row, Col>> out, int radius) {
  parallel_for(out.extent(N), out.extent(Row), out.extent(Col), [&](Index o, Index y, Index x) {
    float sum = 0;
    for (Index c = 0; c < in.extent(K); ++c)
      for (Index d = -radius; d <= radius; ++d)
        if (x + d >= 0 && x + d < in.extent(Col)) sum += in(c, y, x + d) * w(o, c);
    out(o, y, x) = sum;
  });
})")
            .at("convolve") == Mentions{"product"});
}

TEST_CASE("a sum down columns is swept, in the pass of the loop before it, unless it has to keep its order") {
  const auto schedules = schedules_of(R"(
[[device]] void both_sides(Image a, View<const float, m<Col>> x, View<float, m<Row>> t, View<float, m<Col>> y) {
  parallel_for(a.extent(Row), [&](Index i) { t(i) = reduce_sum(a.extent(Col), [&](Index j) { return a(i, j) * x(j); }); });
  parallel_for(a.extent(Col), [&](Index j) { y(j) = reduce_sum(a.extent(Row), [&](Index i) { return a(i, j) * t(i); }); });
}
[[device]] void moments(Image a, View<float, m<Col>> y) {
  parallel_for(a.extent(Col), [&](int j) {
    y(j) = reduce_sum(a.extent(Row), [&](int i) { return a(i, j) * a(i, j); }) /
           reduce_sum(a.extent(Row), [&](int i) { return a(i, j); });
  });
}
[[device]] void in_order(Image a, View<float, m<Col>> y) {
  parallel_for(a.extent(Col), [&](Index j) {
    float sum = 0;
    for (Index i = 0; i < a.extent(Row); ++i) sum += a(i, j);
    y(j) = sum;
  });
})");
  CHECK(schedules.at("both_sides") == Mentions{"sweep", "fuse=1"});
  CHECK(schedules.at("moments") == Mentions{"sweep"});
  CHECK(schedules.at("in_order") != Mentions{"sweep"});
}

TEST_CASE("stages fuse through a scratch tensor, and not through an argument") {
  const auto schedules = schedules_of(R"(
void smooth(Image in, Result between, Result out) {
  const Index rows = in.extent(Row), columns = in.extent(Col);
  parallel_for(rows, columns - 1, [&](Index y, Index x) { between(y, x) = in(y, x) + in(y, x + 1); });
  parallel_for(rows - 1, columns - 1, [&](Index y, Index x) { out(y, x) = between(y, x) + between(y + 1, x); });
}
[[device]] void with_scratch(Context& context, Image in, Result out) {
  auto between = context.alloc<float, m<Row, Col>>(Row(in.extent(Row)), Col(in.extent(Col)));
  smooth(in, between.view(), out);
}
[[device]] void with_argument(Image in, Result between, Result out) { smooth(in, between, out); })");
  CHECK(schedules.at("with_scratch") == Mentions{"fuse=1"});
  CHECK(schedules.at("with_argument") != Mentions{"fuse"});
}

TEST_CASE("the long loops inside a short one get the threads, and give the same result") {
  const Project project;
  write_program(project, R"(
inline constexpr Axis<"Few", 3> Few;
inline constexpr Axis<"Long", 300000> Long;
[[device]] void centre(View<int, m<Few, Long>> x) {
  parallel_for(3, [&](Index r) {
    const int top = reduce_max(300000, [&](Index c) { return x(r, c); });
    parallel_for(300000, [&](Index c) { x(r, c) -= top; });
  });
}
int main() {
  Context ctx;
  std::vector<int> cells(900000);
  for (int i = 0; i < 900000; ++i) cells[i] = i;
  auto x = HostTensor<int, m<Few, Long>>::from_vector(cells).to_hbm(ctx);
  launch<centre>(x);
  for (int& cell : cells) cell = cell % 300000 - 299999;
  return x.to_host().get().to_vector() != cells;
})");
  project.must("VCC_FALLBACK=error vcc run . && vcc build .");
  CHECK(project.must("vcc inspect vcc-out").out ==
        Mentions{"it is short", "main.cpp:5:21: threads", "main.cpp:6:5: threads"});
}

TEST_CASE("an index that is an int still wraps, in a launch whose count does not fit one") {
  const Project project;
  write_program(project, R"(
[[device]] Index count_negative(Index count) {
  return reduce_sum(count, [](int i) { return Index{i} >> 31 & 1; });
}
int main() {
  Context ctx;
  return launch<count_negative>(1000).get() != 0 || launch<count_negative>((Index{1} << 31) + 5).get() != 5;
})");
  project.must("VCC_FALLBACK=error vcc run .");
}

TEST_CASE("a product of bytes uses each machine's dot product") {
  const Project project;
  write_program(project, R"(
[[device]] void bytes(View<const std::uint8_t, m<Row, K>> a, View<const std::int8_t, m<K, Col>> b, View<int, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    c(i, j) = reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(k, j); });
  });
})");
  const auto code = [&](const char* level) {
    return project.must(cat("vcc inspect vcc-out --asm --level ", level)).out;
  };
  project.must("vcc build . --target native:x86_64,hexagon");
  CHECK(code("x86-64-v3") == Mentions{"vpmaddwd"});
  CHECK(code("x86-64-v3") != Mentions{"vpmaddubsw"});
  CHECK(code("x86-64-v4-vnni") == Mentions{"vpdpbusd"});
  CHECK(code("hexagon-v67") == Mentions{"vrmpy"});
  project.must("vcc build . --target native:aarch64");
  CHECK(code("aarch64-dot") == Mentions{"sdot"});
}

}  // namespace
}  // namespace vcc::test
