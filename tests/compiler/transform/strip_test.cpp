// How loops over tiled layouts are mapped, as `vcc inspect` reports it.
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

TEST_CASE("loops over a tiled layout run in strips, with no gather") {
  const Project project;
  write_program(project, R"(
template <auto A, auto B, Index Side> using Tiled = m<A / Side, B / Side, A % Side, B % Side>;
inline constexpr Axis<"Odd", 1000> Odd;
using Ragged = m<pad(Odd, 1008) / 48, Row, pad(Odd, 1008) % 48>;
[[device]] void scale(View<const float, Tiled<Row, Col, 32>> x, View<float, Tiled<Row, Col, 32>> y) {
  parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { y(r, c) = 2 * x(r, c); });
}
[[device]] float ragged_sum(View<const float, Ragged> x) {
  return reduce_sum(x.extent(Odd), [&](Index i) { return x(i, 0); });
}
[[device]] void in_order(View<int, Tiled<Row, Col, 64>> x) {
  for (Index c = 0; c < x.extent(Col); ++c) x(0, c) = 3 * x(0, c) + 1;
}
[[device]] void product(View<const float, Tiled<Row, K, 32>> a, View<const float, Tiled<K, Col, 32>> b,
                        View<float, Tiled<Row, Col, 32>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}
inline constexpr Axis<"Short", 64> Short;
[[device]] void fixed_product(View<const float, Tiled<Row, Short, 16>> a, View<const float, m<Short, Col>> b,
                              View<float, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(Short); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}
[[device]] void odd_product(View<const float, m<Row, K>> a, View<const float, Tiled<K, Col, 18>> b,
                            View<float, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    float sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}
[[device]] void not_an_address(View<int, m<N>> x) {
  parallel_for(x.extent(N), [&](Index i) { x(i) = int(i) % 32; });
})");
  project.must("vcc build .");
  const auto report = nlohmann::json::parse(project.must("vcc inspect --json vcc-out").out);
  REQUIRE(report.at("kernels").size() == 7);
  for (const auto& kernel : report.at("kernels")) {
    for (const auto& image : kernel.at("images")) {
      const std::string name = kernel.at("name");
      std::string loops;
      for (const auto& loop : image.at("variants").at(0).at("loops")) loops += loop.value("mapping", "") + '\n';
      INFO(name, " at ", image.value("level", ""));
      CHECK(loops != Mentions{"gather"});
      CHECK(loops != Mentions{"scatter"});
      if (name == "scale") {
        CHECK(loops == Mentions{"lanes along index 2", "strips of 32 along index 1", "strips of 32 along index 2"});
      } else if (name == "ragged_sum") {
        CHECK(loops == Mentions{"lanes", "in strips of 48"});
      } else if (name == "in_order") {
        CHECK(loops == Mentions{"a plain loop, in sequence; in strips of 64; vectorized by LLVM"});
      } else if (name == "product") {
        CHECK(loops == Mentions{"rows along index 1", "shared loads packed", "strips of 32 along index 2",
                                "in each lane of its parent; in strips of 32"});
      } else if (name == "fixed_product") {
        CHECK(loops == Mentions{"rows along index 1", "shared loads packed", "in strips of 16"});
      } else if (name == "odd_product") {
        CHECK(loops == Mentions{"shared loads packed", "in strips of 18"});
        CHECK(loops != Mentions{"strips of 18 along"});
      } else {
        CHECK(loops != Mentions{"strips"});
      }
    }
  }
}

}  // namespace
}  // namespace vcc::test
