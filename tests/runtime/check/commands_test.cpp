// --check on the command line.
#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

TEST_CASE("a checked artifact is marked, is left out of a warm-up, and needs no stored choice") {
  const Project project;
  write_program(project, R"(
#include <cstdio>
[[device]] void running(View<int, m<N>> x, Index step) {
  int sum = 0;
  parallel_for(x.extent(N), [&](Index i) { x(i * step) = ++sum; });
}
int main() {
  Context ctx;
  auto x = ctx.alloc<int, m<N>>(N(3));
  launch<running>(x, 1).get();
  if (x.to_host().get().to_vector() != std::vector{1, 2, 3}) return 1;
  try {
    launch<running>(x, 0).get();
  } catch (const Error& error) {
    std::puts(error.what());
  }
})");
  // The loop runs in order, so its captured sum is no race. A tensor's cell still is.
  CHECK(project.must("VCC_FALLBACK=error VCC_TUNE=frozen VCC_VARIANT=wide vcc run --check .").out ==
        Mentions{"main.cpp:4:", "race", "iteration 1 writes 'x' at (N=0)"});

  project.must("vcc build --check .");
  CHECK(project.must("vcc inspect vcc-out").out == Mentions{"with --check", "variant checked"});
  CHECK(project.must("vcc inspect --json vcc-out").out == Mentions{"\"checked\": true"});
  CHECK(project.must("VCC_CACHE_DIR=cache vcc warmup --axis N=8").out ==
        Mentions{"running was not warmed: it was built with --check", "0 shapes"});
}

}  // namespace
}  // namespace vcc::test
