// Compiled kernels, and the life of the process around them.
#include <cfenv>
#include <chrono>
#include <fstream>
#include <map>
#include <thread>

#include "harness/checks.hpp"
#include "harness/environment.hpp"
#include "harness/project.hpp"
#include "process_kernels.hpp"
#include "support/text.hpp"

namespace process {

[[device]] float divide(vcc::Context&, float a, float b) { return a / b; }

namespace {

using vcc::launch;
using vcc::test::Mentions;
using vcc::test::Setting;

const Setting compiled_only("VCC_FALLBACK", "error");
const Setting on_native("VCC_DEVICE", "native");
const Setting several_threads("VCC_THREADS", "3");

// For each of the runtime's threads, the lines of its status that give its state and how often it has run.
std::map<std::string, std::string> runtime_threads() {
  std::map<std::string, std::string> threads;
  for (const auto& task : vcc::fs::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || line.find("vcc-") == std::string::npos) continue;
    while (std::getline(status, line))
      if (line.starts_with("State:") || line.find("ctxt_switches") != std::string::npos) threads[task.path()] += line;
  }
  return threads;
}

// Waits long enough for any machine. A thread that spins or polls never gets there.
bool threads_fall_asleep() {
  for (int attempt = 0; attempt < 300; ++attempt) {
    const auto before = runtime_threads();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    bool asleep = runtime_threads() == before;
    for (const auto& [thread, status] : before) asleep = asleep && status.find("sleeping") != std::string::npos;
    if (asleep) return true;
  }
  return false;
}

TEST_CASE("the threads of an idle context sleep, and wake for the next launch") {
  vcc::Context ctx;
  auto values = zeros(ctx);
  for (int i = 0; i < 3; ++i) launch<add_and_sum<int>>(values, 1);
  ctx.sync();
  CHECK(threads_fall_asleep());
  CHECK(runtime_threads().size() >= 3);
  CHECK(launch<add_and_sum<int>>(values, 1).get() == 4 * cell_count);
}

TEST_CASE("the program's rounding mode neither reaches a kernel nor is lost") {
  vcc::Context ctx;
  const float nearest = launch<divide>(ctx, 1, 3).get();
  std::fesetround(FE_DOWNWARD);
  const float under_other_mode = launch<divide>(ctx, 1, 3).get();
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(under_other_mode == nearest);
  CHECK(mode == FE_DOWNWARD);
}

TEST_CASE("two shared libraries launch one kernel from a header") {
  vcc::Context ctx;
  auto values = zeros(ctx);
  CHECK(sum_in_first_library(values) == cell_count);
  CHECK(sum_in_second_library(values) == 2 * cell_count);
}

TEST_CASE("a file built without RTTI finds its kernel") {
  vcc::Context ctx;
  auto values = zeros(ctx);
  ctx.fill(values, 3);
  CHECK(sum_without_rtti(values) == 3 * cell_count);
}

TEST_CASE("VCC_CPU_ONLY runs original bodies, beside files that run compiled code") {
  CHECK(default_context_of_cpu_only().device() == "cpu");
  CHECK(launch_from_cpu_only() == 7);
  CHECK(vcc::Context().device() == "native");
}

TEST_CASE("a global tensor outlives main and its context, and a last error is printed") {
  const auto program = vcc::executable_path().replace_filename("outlives_main");
  const auto outcome = vcc::test::Project().must("VCC_FALLBACK=error " + vcc::shell_quoted(program.string()));
  CHECK(outcome.out == "10\n");
  CHECK(outcome.err == Mentions{"failed after main"});
}

}  // namespace
}  // namespace process
