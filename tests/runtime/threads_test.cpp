// Compiled kernels, issued from several threads and across fork.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <fstream>
#include <thread>

#include "harness/checks.hpp"
#include "harness/environment.hpp"
#include "process_kernels.hpp"

namespace process {
namespace {

using vcc::launch;
using vcc::test::Setting;

struct Compiled {
  Setting compiled_only{"VCC_FALLBACK", "error"};
  Setting on_native{"VCC_DEVICE", "native"};
  Setting several_threads{"VCC_THREADS", "3"};
};

long resident_bytes() {
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

TEST_CASE_FIXTURE(Compiled, "after a fork, parent and child both finish the queued work and go on launching") {
  vcc::Context ctx;
  auto values = zeros(ctx);
  for (int i = 0; i < 20; ++i) launch<add_and_sum<int>>(values, 1);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(120);
    launch<add_and_sum<int>>(values, 1);
    const bool right = launch<add_and_sum<int>>(values, 1).get() == 22 * cell_count;
    ctx = vcc::Context();
    _exit(right && launch<add_and_sum<int>>(zeros(ctx), 1).get() == cell_count ? 0 : 1);
  }
  CHECK(launch<add_and_sum<int>>(values, 1).get() == 21 * cell_count);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(Compiled, "contexts on different threads run at the same time without mixing their work") {
  std::vector<int> sums(4);
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (int step = 0; step < 4; ++step) {
    threads.emplace_back([step, &sum = sums[step]] {
      vcc::Context ctx;
      auto values = zeros(ctx);
      for (int i = 0; i < 19; ++i) launch<add_and_sum<int>>(values, step);
      sum = launch<add_and_sum<int>>(values, step).get() / (1 << 20);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(sums == std::vector{0, 20, 40, 60});
}

TEST_CASE_FIXTURE(Compiled, "a fork while other threads allocate and launch leaves the child no lock that is taken") {
  vcc::Context ctx;
  const auto one_round = [&](vcc::Index size) {
    auto values = ctx.alloc<int, Cells>(Cell(size));
    ctx.fill(values, 0);
    return launch<add_and_sum<int>>(values, 1).get() == size;
  };
  REQUIRE(one_round(1));
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads)
    thread = std::jthread([&](const std::stop_token& stop) {
      for (vcc::Index size = 1; !stop.stop_requested(); size = size % 5000 + 1) one_round(size);
    });
  for (int round = 0; round < 100 / vcc::test::slowdown; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      _exit(one_round(7) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    REQUIRE(status == 0);
  }
}

TEST_CASE_FIXTURE(Compiled, "fork returns though another thread never lets the queue run dry") {
  vcc::Context ctx;
  auto values = zeros(ctx);
  std::atomic<int> issued = 0;
  const std::jthread producer([&](const std::stop_token& stop) {
    std::deque<vcc::Future<int>> in_flight;
    for (; !stop.stop_requested(); ++issued) {
      in_flight.push_back(launch<add_and_sum<int>>(values, 0));
      if (in_flight.size() < 32) continue;
      in_flight.front().get();
      in_flight.pop_front();
    }
  });
  while (issued < 64) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) _exit(launch<add_and_sum<int>>(values, 1).get() == cell_count ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(Compiled, "eight threads issue a million launches, lose none, and do not grow in memory") {
  constexpr int launches = 1'000'000 / vcc::test::slowdown;
  vcc::Context ctx;
  auto counter = vcc::HostTensor<int, Cells>::from_vector({0}, Cell(1)).to_hbm(ctx);
  const auto issue = [&](int count) {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (int i = 0; i < count / 8; ++i) launch<add_and_sum<int>>(counter, 1);
      });
  };
  issue(launches / 25);
  const long before = resident_bytes();
  issue(launches);
  CHECK(launch<add_and_sum<int>>(counter, 0).get() == launches + launches / 25);
  // Sixteen bytes for each launch would be more. A sanitizer holds on to freed memory.
  if (vcc::test::slowdown == 1) CHECK(resident_bytes() - before < 12 << 20);
}

}  // namespace
}  // namespace process
