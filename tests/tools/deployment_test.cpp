// An installation, and a program among the tools that look at it.
#include <string>

#include "harness/checks.hpp"
#include "support/text.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

TEST_CASE("an installation that was moved builds a program with pkg-config and g++, free of warnings" *
          doctest::skip(!is_installed("g++"))) {
  const Project project;
  write_demo(project);
  project.must(cat(shell_quoted(VCC_CMAKE), " --install ", shell_quoted(VCC_BUILD_FOLDER),
                   " --prefix ../prefix && mv ../prefix ../moved"));
  project.must("../moved/bin/vcc build");
  project.must(
      "export PKG_CONFIG_PATH=\"$PWD/../moved/lib/pkgconfig\" && g++ -std=c++20 -O2 -Wall -Wextra -Werror "
      "main.cpp lib/helper.cpp -o app $(pkg-config --cflags --libs vcc)");
  CHECK(project.must(run_compiled).all() == demo_output);
  for (const std::string program : {"./app", "../moved/bin/vcc"}) {
    const std::string libraries = project.must("ldd " + program).out;
    CHECK(libraries == Mentions{"/moved/"});
    CHECK(occurrences(libraries, VCC_BUILD_FOLDER) == 0);
  }
}

TEST_CASE("a program links neither LLVM nor Clang") {
  const std::string libraries = BuiltDemo().must("ldd ./app").out;
  CHECK(libraries == Mentions{"libvcc"});
  CHECK(occurrences(libraries, "libLLVM") + occurrences(libraries, "libclang") == 0);
}

TEST_CASE("perf's map names the loaded kernels, and is written only on request") {
  const BuiltDemo demo;
  const std::string print_map =
      " & wait $! && if [ -e /tmp/perf-$!.map ]; then cat /tmp/perf-$!.map; rm /tmp/perf-$!.map; fi";
  CHECK(demo.must(cat("VCC_PERF_MAP=1 ", run_compiled, print_map)).out == Mentions{"demo::math::scale", "demo::count"});
  CHECK(demo.must(run_compiled + print_map).out == demo_output);
}

TEST_CASE("gdb's backtrace names a kernel that faults, and goes on to its launch" * doctest::skip(!VCC_GDB_WORKS)) {
  const BuiltDemo demo;
  demo.edit("main.cpp", "static_cast<int>(values.extent(N))", "values(values.extent(N) << 58)");
  demo.must("vcc build");
  const Outcome outcome = demo.run("VCC_FALLBACK=error gdb -nx -batch -ex run -ex backtrace ./app");
  const std::size_t top = outcome.out.find("\n#0");
  REQUIRE_MESSAGE(top != std::string::npos, outcome.all());
  CHECK(outcome.out.substr(top, outcome.out.find("\n#1") - top) == Mentions{"demo::count"});
  CHECK(outcome.out.substr(top) == Mentions{"in main"});
}

}  // namespace
}  // namespace vcc::test
