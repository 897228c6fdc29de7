// The commands, with the hexagon target and device.
#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

constexpr const char* kernels = R"(
[[device]] void box_blur(View<const std::uint8_t, m<Row, Col>> in, View<std::uint8_t, m<Row, Col>> out) {
  const Index height = in.extent(Row), width = in.extent(Col);
  parallel_for(height, width, [&](Index y, Index x) {
    int sum = 0;
    for (int dy = -1; dy <= 1; ++dy)
      for (int dx = -1; dx <= 1; ++dx)
        sum += in(std::clamp<Index>(y + dy, 0, height - 1), std::clamp<Index>(x + dx, 0, width - 1));
    out(y, x) = static_cast<std::uint8_t>(sum / 9);
  });
}
[[device]] void product(View<const std::int8_t, m<Row, K>> a, View<const std::int8_t, m<K, Col>> b, View<int, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    int sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  });
}
[[device]] void halve(View<float, m<N>> x) {
  parallel_for(x.extent(N), [&](Index i) { x(i) = x(i) * 0.5F + 1; });
}
)";

// With original bodies to compare with.
constexpr const char* program = R"(
#include <cstdio>
template <class T, class M, class... Sizes>
auto pattern(Index cells, Sizes... sizes) {
  std::vector<T> values;
  for (Index i = 0; i < cells; ++i) values.push_back(static_cast<T>(i * i / 7));
  return HostTensor<T, M>::from_vector(values, sizes...);
}
auto results_on(Context ctx) {
  auto blurred = ctx.alloc<std::uint8_t, m<Row, Col>>(Row(37), Col(701));
  launch<box_blur>(pattern<std::uint8_t, m<Row, Col>>(37 * 701, Row(37), Col(701)).to_hbm(ctx), blurred);
  auto c = ctx.alloc<int, m<Row, Col>>(Row(37), Col(301));
  launch<product>(pattern<std::int8_t, m<Row, K>>(37 * 53, Row(37), K(53)).to_hbm(ctx),
                  pattern<std::int8_t, m<K, Col>>(53 * 301, K(53), Col(301)).to_hbm(ctx), c);
  return std::pair(blurred.to_host().get().to_vector(), c.to_host().get().to_vector());
}
int main() {
  std::printf("%s: %d", std::string(Context().device()).c_str(), results_on(Context()) == results_on(Context("cpu")));
}
)";

const bool has_qemu = is_installed("qemu-hexagon");

TEST_CASE("integer kernels become HVX instructions, and float ones do from v68") {
  const Project project;
  write_program(project, kernels);
  project.must("vcc build --target hexagon,hexagon:v73");
  const auto shown = [&](const std::string& kernel, const std::string& version) {
    return project.must(cat("vcc inspect vcc-out/main/", kernel, ".bin --asm --level hexagon-", version)).out;
  };
  CHECK(shown("box_blur", "v67") == Mentions{" lanes along index 2", "vmem", "vadd("});
  CHECK(shown("product", "v67") == Mentions{" lanes along index 2", "vmem", "vmpy"});
  CHECK(shown("halve", "v67") == Mentions{"scalar, because in lanes it needs float, which these vectors lack", "sf"});
  CHECK(shown("halve", "v73") == Mentions{" x 32 lanes", ".sf"});
}

TEST_CASE("vcc run builds for its device, where those kernels give the original bodies' results" *
          doctest::skip(!has_qemu)) {
  const Project project;
  write_program(project, std::string(kernels) + program);
  CHECK(project.must("CXXFLAGS=-O0 VCC_FALLBACK=error vcc run . --device hexagon:1/0-1").all() == "hexagon:1/0-1: 1");
}

TEST_CASE("a recorded program is warmed on it, and then runs frozen" * doctest::skip(!has_qemu)) {
  const Project project;
  const std::string tour = shell_quoted(VCC_BUILD_FOLDER "/tests/acceptance/tour");
  const std::string settings = "export VCC_DEVICE=hexagon VCC_FALLBACK=error; ";
  project.must(cat(settings, "VCC_RECORD=launches.jsonl ", tour, "/app"));
  CHECK(project.run(cat(settings, "VCC_TUNE=frozen ", tour, "/app")).status != 0);
  project.must(cat(settings, "vcc warmup --dry-run --workload launches.jsonl ", tour, "/vcc-out"));
  project.must(cat(settings, "VCC_TUNE=frozen ", tour, "/app"));
}

TEST_CASE("the device is listed as emulated" * doctest::skip(!has_qemu)) {
  CHECK(Project().must("vcc devices | grep '^hexagon '").out == Mentions{"QEMU", "hexagon-v67", "emulated"});
}

TEST_CASE("an unknown version, and --check, are refused") {
  const Project project;
  const Outcome unknown = project.run("vcc build --target hexagon:v60");
  CHECK(unknown.status == 2);
  CHECK(unknown.err == Mentions{"hexagon:v60", "hexagon:v68"});
  CHECK(project.run("vcc build --check --target hexagon").err == Mentions{"--check builds for native only"});
}

}  // namespace
}  // namespace vcc::test
