// The k-means sample.
#include <sstream>

#include "harness/checks.hpp"
#include "samples/built_sample.hpp"

namespace vcc::test {
namespace {

TEST_CASE("k-means finds the same centres on one chip, on several, and on ranks") {
  const Project project;
  build_sample(project, "kmeans");
  const auto output = [&](const std::string& command) { return project.must("VCC_FALLBACK=error " + command).out; };

  // Each cloud spans 0 to 8 from a corner of a cube of 10.
  const std::string centres = output("VCC_DEVICE=cpu build/kmeans");
  std::istringstream numbers(centres);
  int count = 0;
  for (double value = 0; numbers >> value; ++count)
    CHECK(std::abs(value - ((count / 3 >> count % 3 & 1) * 10 + 4)) < 0.5);
  CHECK(count == 24);

  CHECK(output("build/kmeans") == centres);
  CHECK(output("build/kmeans --chips 2") == centres);
  if (is_installed("qemu-hexagon")) {
    CHECK(output("VCC_DEVICE=hexagon build/kmeans --chips 2") == centres);
  } else {
    MESSAGE("skipped the Hexagon chips, which need qemu-hexagon");
  }
  if (is_installed("mpirun")) {
    for (const int ranks : {2, 4})
      CHECK(output(cat(shell_quoted(VCC_SOURCE_FOLDER "/tests/runtime/chips/mpirun.sh"), " -n ", ranks,
                       " build/kmeans --mpi")) == centres);
  } else {
    MESSAGE("skipped the ranks, which need mpirun");
  }
  CHECK(project.run("build/kmeans --chips 0").status == 2);
}

}  // namespace
}  // namespace vcc::test
