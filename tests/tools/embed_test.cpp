// Artifacts inside the program, and the programs that need them or an event loop.
#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

const std::string compile = shell_quoted(VCC_HOST_COMPILER) + " -std=c++20 -Wall -Wextra -Wpedantic -Wno-gnu -Werror ";
constexpr const char* with_vcc = " $(pkg-config --cflags --libs vcc)";

TEST_CASE("embedded artifacts come before any folder, and are never stale") {
  const BuiltDemo demo;
  demo.must(
      cat("vcc build --embed ../kernels.cpp && ", compile, "main.cpp lib/helper.cpp ../kernels.cpp -o app", with_vcc));
  demo.edit("lib/factor.hpp", "3", "4");
  demo.must("vcc build");
  CHECK(demo.must(run_compiled).all() == demo_output);
  CHECK(demo.run("vcc build --embed main.cpp").err == Mentions{"main.cpp, which vcc did not write"});
}

TEST_CASE("under NoStd, a kernel needs no thread, no artifact folder and no cache") {
  const Project project;
  write_program(project, R"(
#include <cstdio>
#include <filesystem>
[[device]] long total(View<const int, m<Col, Row>> x) {
  return reduce_sum(x.extent(Col), [&](Index c) { return reduce_sum(x.extent(Row), [&](Index r) { return long{x(c, r)}; }); });
}
int main(int, char** words) try {
  set_runtime_kind(RuntimeKind(words[1][0] - '0'));
  Context ctx;
  const auto x = HostTensor<int, m<Row, Col>>::from_vector(std::vector<int>(1 << 22, 1), Row(2048), Col(2048)).to_hbm<m<Col, Row>>(ctx);
  std::printf("%ld ", launch<total>(x).get());
  std::printf("%ld\n", std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
} catch (const Error& error) {
  std::puts(error.what());
})");
  project.must(cat("vcc build --embed ../kernels.cpp && ", compile, "-c main.cpp $(pkg-config --cflags vcc) && ",
                   compile, "main.o -o bare", with_vcc, " && ", compile, "main.o ../kernels.cpp -o app", with_vcc));
  const std::string settings = "VCC_THREADS=2 VCC_FALLBACK=error VCC_TUNE=online ";
  CHECK(project.must(settings + "./bare 2").out == Mentions{"NoStd", "--embed"});
  CHECK(project.must(settings + "./app 2").out == "4194304 1\n");
  CHECK(!project.has("../.cache"));
  CHECK(project.must(settings + "./app 0").out == "4194304 3\n");
  CHECK(project.has("../.cache"));
  CHECK(project.must(settings + "./app 3").out == Mentions{"runtime kind is 3", "NoStd (2)"});
}

TEST_CASE("the Asio sample gets each result on its loop's thread") {
  CHECK(Project().must("VCC_FALLBACK=error vcc run " + shell_quoted(VCC_SOURCE_FOLDER "/samples/asio")).out ==
        Mentions{"below 1000000, 837799 takes the most steps: 524 (on the loop's thread)\n",
                 "below 100, 97 takes the most steps: 118 (on the loop's thread)\n",
                 "refused: main.cpp:18: the limit is at least 2"});
}

}  // namespace
}  // namespace vcc::test
