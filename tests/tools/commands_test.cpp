// The command line as a whole, and vcc run, inspect and devices.
#include <nlohmann/json.hpp>
#include <string>

#include "harness/checks.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

TEST_CASE("each command has --help with an example") {
  const Project project;
  CHECK(project.must("vcc --help").out == Mentions{"build", "run", "inspect", "devices"});
  for (const std::string command : {"build", "run", "inspect", "devices"})
    CHECK(project.must("vcc " + command + " --help").out == Mentions{"xample", "vcc " + command});
}

TEST_CASE("wrong usage has exit status 2, and a message on standard error") {
  const Project project;
  for (const std::string words : {"", "bulid", "build --no-such-option", "build -j many", "build -o", "run", "inspect",
                                  "devices extra", "build --target abacus"}) {
    CAPTURE(words);
    const Outcome outcome = project.run("vcc " + words);
    CHECK(outcome.status == 2);
    CHECK_FALSE(outcome.err.empty());
  }
  CHECK(project.run("vcc build --target abacus").err == Mentions{"abacus", "native"});
}

TEST_CASE("devices lists native and cpu, and says why one is absent") {
  const Project project;
  CHECK(project.must("vcc devices").out == Mentions{"native", "cpu"});
  const std::string json = project.must("vcc devices --json").out;
  CHECK(nlohmann::json::accept(json));
  CHECK(json == Mentions{"\"native\"", "\"cpu\""});
  CHECK(project.run("VCC_THREADS=many vcc devices").all() == Mentions{"VCC_THREADS", "many"});
}

TEST_CASE("inspect shows signatures, targets and how each loop was mapped") {
  const BuiltDemo demo;
  CHECK(demo.must("vcc inspect vcc-out/demo/math__scale.bin").out ==
        Mentions{"demo::math::scale", "View<int32_t, m<N>> values", "native", "main.cpp:14"});
  CHECK(demo.must("vcc inspect vcc-out").out == Mentions{"demo::math::scale", "demo::count"});
  const std::string json = demo.must("vcc inspect --json vcc-out").out;
  CHECK(nlohmann::json::accept(json));
  CHECK(json == Mentions{"demo::math::scale", "demo::count"});
}

TEST_CASE("inspect fails on what is no whole artifact, and says why") {
  const BuiltDemo demo;
  demo.write("cut.bin", demo.read("vcc-out/demo/count.bin").substr(0, 100));
  const Outcome cut = demo.run("vcc inspect cut.bin");
  CHECK(cut.status == 1);
  CHECK(cut.err == Mentions{"cut.bin", "truncated"});
  const Outcome foreign = demo.run("vcc inspect app");
  CHECK(foreign.status == 1);
  CHECK(foreign.err == Mentions{"not a vcc artifact"});
  const Outcome absent = demo.run("vcc inspect absent.bin");
  CHECK(absent.status != 0);
  CHECK(absent.err == Mentions{"absent.bin"});
}

TEST_CASE("run builds a tree and runs it, with its arguments, its device and its exit status") {
  const Project project("it's a $tree");
  write_demo(project);
  const Outcome native = project.run("VCC_FALLBACK=error vcc run .");
  CHECK(native.status == 0);
  CHECK(native.out == demo_output);
  const Outcome cpu = project.run("vcc run . --device cpu -- 'two words'");
  CHECK(cpu.status == 7);
  CHECK(cpu.out == demo_output + std::string("two words on cpu\n"));
}

TEST_CASE("run does not start a program whose kernels were refused") {
  const Project project;
  project.write("main.cpp", R"(#include <vcc/vcc.hpp>
#include <cstdio>
int total;
[[device]] void bump() { ++total; }
int main() { std::puts("started"); }
)");
  const Outcome outcome = project.run("vcc run main.cpp");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Mentions{"main.cpp:4:", "total"});
  CHECK(occurrences(outcome.out, "started") == 0);
}

}  // namespace
}  // namespace vcc::test
