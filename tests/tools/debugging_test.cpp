// Line tables in gdb and perf, loops in a profile, and the limits of printf.
#include <nlohmann/json.hpp>

#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

// A whole file, so that its lines are those that a tool shows.
constexpr const char* source = R"(#include <vcc/vcc.hpp>
using namespace vcc;
[[device]] void smooth(std::span<float> x, Index stray) {
  parallel_for(x.size(), [&](Index i) {
    x[i] = x[i] * 0.5F + 1;
  });
  for (std::size_t i = 1; i < x.size(); ++i) x[i] += x[i - 1] / 4;
  parallel_for(x.size(), [&](Index i) {
    x[i] += x[i + stray];
  });
}
[[device]] void chatter(int count) {
  parallel_for(count, [](Index i) { printf("line %ld\n", i); });
}
int main(int, char** words) {
  std::vector<float> x(1 << 20);
  for (int turn = 0; turn < atoi(words[1]); ++turn) launch<smooth>(x, atol(words[2]));
  launch<chatter>(atoi(words[3])).get();
})";

struct Debugged : Project {
  Debugged() {
    static const Project original("my project");
    if (!original.has("app")) {
      original.write("main.cpp", source);
      original.must("vcc build -g && " + shell_quoted(VCC_HOST_COMPILER) +
                    " -std=c++20 main.cpp -o app $(pkg-config --cflags --libs vcc)");
    }
    fs::copy(original.path(), path(), fs::copy_options::recursive);
  }

  Outcome strictly(const std::string& command) const { return run("VCC_FALLBACK=error " + command); }
};

TEST_CASE_FIXTURE(Debugged, "gdb shows the source line of a crash" * doctest::skip(!VCC_GDB_WORKS)) {
  CHECK(strictly("gdb -nx -batch -ex run --args ./app 1 1000000000000000 0").out ==
        Mentions{"SIGSEGV", "smooth.default", "main.cpp:9", "x[i] += x[i + stray];"});
}

TEST_CASE_FIXTURE(Debugged, "gdb stops at a line of compiled code" * doctest::skip(!VCC_GDB_WORKS)) {
  CHECK(strictly("gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break main.cpp:5' -ex run --args ./app 1 0 0")
            .out == Mentions{"Breakpoint 1", "smooth.default.loop1", "x[i] = x[i] * 0.5F + 1;"});
}

TEST_CASE_FIXTURE(Debugged, "perf annotate shows a kernel's source" * doctest::skip(!VCC_PERF_WORKS)) {
  strictly("perf record -N -e cpu-clock:u sh -c 'echo $$ > pid; exec ./app 300 0 0'");
  const Outcome outcome = run("perf annotate --stdio -s smooth.default; rm /tmp/*perf-$(cat pid)[-.]*");
  CHECK(outcome.all() == Mentions{"x[i] += x[i - 1] / 4;"});
}

TEST_CASE_FIXTURE(Debugged, "a profile has each top-level loop, parallel or not, with its line") {
  const std::string table = strictly("VCC_PROFILE=trace.json ./app 3 0 0").err;
  CHECK(table == Mentions{"  main.cpp:4:3 ", "  main.cpp:7:3 ", "  main.cpp:8:3 "});
  std::vector<std::string> loops;
  const auto trace = nlohmann::json::parse(read("trace.json"));
  for (const auto& event : trace.at("traceEvents"))
    if (event.value("cat", "") == "loop" && event.at("args").at("kernel") == "smooth")
      loops.push_back(event.at("name"));
  REQUIRE(loops.size() == 9);
  loops.resize(3);
  CHECK(loops == std::vector<std::string>{"main.cpp:4:3", "main.cpp:7:3", "main.cpp:8:3"});
}

TEST_CASE_FIXTURE(Debugged, "what a launch prints past the limit is dropped with a notice, and no line is cut") {
  const Outcome outcome = strictly("./app 0 0 1000000");
  CHECK(outcome.err == Mentions{"warning", "chatter", "dropped", "4.0 MiB"});
  CHECK(occurrences(outcome.out, "\n") == 1 << 18);
  CHECK(occurrences(outcome.out, "line ") == 1 << 18);
}

TEST_CASE_FIXTURE(Debugged, "the runs of tuning and of a warm-up print nothing") {
  CHECK(strictly("VCC_TUNE=online ./app 0 0 1").all() == "line 0\n");
  write("w.jsonl", R"({"kernel": "chatter", "axes": {}, "scalars": {"count": 1}})");
  CHECK(occurrences(must("vcc warmup --dry-run --workload w.jsonl").all(), "line 0") == 0);
  CHECK(strictly("VCC_TUNE=frozen ./app 0 0 1").all() == "line 0\n");
}

TEST_CASE("the path tracer counts its samples, and writes a picture") {
  const Project project;
  const Outcome outcome =
      project.must("VCC_FALLBACK=error vcc run " + shell_quoted(VCC_SOURCE_FOLDER "/samples/path_tracer") + " -- 2");
  CHECK(outcome.err == Mentions{"sample 1 of 2", "sample 2 of 2"});
  CHECK(project.read("path_tracer.png").starts_with("\x89PNG"));
}

}  // namespace
}  // namespace vcc::test
