// The emulated Hexagon as a device: its chips, its faults and its process.
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "drivers/hexagon/kernels.hpp"
#include "harness/environment.hpp"
#include "harness/project.hpp"

namespace {

using vcc::test::Setting;

// This process's children, whichever thread started them.
std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const vcc::fs::path& folder : vcc::fs::directory_iterator("/proc")) {
    std::ifstream status(folder / "status");
    for (std::string line; std::getline(status, line);)
      if (line == "PPid:\t" + std::to_string(getpid())) found.push_back(std::stoi(folder.filename()));
  }
  return found;
}

void check_that_a_new_context_works() {
  vcc::Context ctx{"hexagon"};
  CHECK(launch<wild::read_at>(upload(ctx, Ints{4, 5}), 1).get() == 5);
}

int unbuilt_sum(View<const int, m<N>> from, View<int, m<N>> to) {
  for (Index i = 1; i < from.extent(N); ++i) to(i) += from(i - 1);
  return to(to.extent(N) - 1);
}

struct CompiledOnly {
  Setting fallback{"VCC_FALLBACK", "error"};
};

TEST_SUITE("hexagon" * doctest::skip(!vcc::test::is_installed("qemu-hexagon"))) {
  TEST_CASE_FIXTURE(CompiledOnly, "a fault names its kernel, then and at each later use, and a new context works") {
    {
      vcc::Context ctx{"hexagon"};
      auto values = upload(ctx, Ints{1});
      const Mentions cause{"hexagon", "wild::read_at faulted (Segmentation fault)", "new context"};
      CHECK(error_of([&] { launch<wild::read_at>(values, wild::before_the_memory).get(); }) == cause);
      CHECK(error_of([&] { cells(values); }) == cause);
      CHECK(error_of([&] { launch<wild::divide>(ctx, 4, 2).get(); }) == cause);
      CHECK(children().empty());
    }
    vcc::Context second{"hexagon"};
    CHECK(error_of([&] { launch<wild::divide>(second, 1, 0).get(); }) == Mentions{"wild::divide faulted"});
    vcc::Context third{"hexagon"};
    CHECK(error_of([&] { launch<wild::fault_on_a_core>(upload(third, Ints(4096)), 1 << 20).get(); }) ==
          Mentions{"wild::fault_on_a_core faulted"});
    check_that_a_new_context_works();
  }

  TEST_CASE_FIXTURE(CompiledOnly, "a firmware that is killed is an error that names the kernel") {
    vcc::Context ctx{"hexagon"};
    auto values = upload(ctx, Ints{0});
    ctx.sync();
    auto hung = launch<wild::hang>(values);
    REQUIRE(children().size() == 1);
    kill(children().front(), SIGKILL);
    CHECK(error_of([&] { hung.get(); }) == Mentions{"firmware was killed", "wild::hang"});
    check_that_a_new_context_works();
  }

  TEST_CASE_FIXTURE(CompiledOnly, "a kernel that runs past VCC_TIMEOUT is stopped") {
    {
      const Setting timeout("VCC_TIMEOUT", "0.2");
      vcc::Context ctx{"hexagon"};
      CHECK(error_of([&] { launch<wild::hang>(upload(ctx, Ints{0})).get(); }) ==
            Mentions{"wild::hang ran past the VCC_TIMEOUT of 0.2 s"});
      CHECK(children().empty());
    }
    check_that_a_new_context_works();
    const Setting timeout("VCC_TIMEOUT", "2s");
    CHECK(error_of([] { vcc::Context{"hexagon"}; }) == Mentions{"VCC_TIMEOUT is '2s'", "seconds"});
  }

  TEST_CASE_FIXTURE(CompiledOnly, "a firmware that stops answering times out before a first launch too") {
    const Setting timeout("VCC_TIMEOUT", "0.1");
    vcc::Context ctx{"hexagon"};
    kill(children().at(0), SIGSTOP);
    CHECK(error_of([&] { launch<wild::divide>(ctx, 4, 2).get(); }) == Mentions{"VCC_TIMEOUT", "wild::divide"});
  }

  TEST_CASE_FIXTURE(CompiledOnly, "the device does not take the place of a standard stream that is closed") {
    const int saved = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    {
      vcc::Context ctx{"hexagon"};
      CHECK(write(STDIN_FILENO, "sixteen letters.", 16) == -1);
      CHECK(launch<wild::divide>(ctx, 4, 2).get() == 2);
    }
    dup2(saved, STDIN_FILENO);
    close(saved);
  }

  TEST_CASE_FIXTURE(CompiledOnly, "full memory is an error, after which the same context goes on") {
    const Setting memory("VCC_HEXAGON_MEMORY", "4M");
    vcc::Context ctx{"hexagon"};
    {
      const auto most = ctx.alloc<int, m<N>>(N(3 << 18));
      CHECK(error_of([&] { launch<wild::take_scratch>(ctx, 1 << 19).get(); }) ==
            Mentions{"out of memory", "VCC_HEXAGON_MEMORY", "wild::take_scratch"});
      CHECK(error_of([&] { ctx.alloc<int, m<N>>(N(1 << 19)); }) == Mentions{"out of memory", "4.0 MiB"});
    }
    for (int again = 0; again < 4; ++again) CHECK(launch<wild::take_scratch>(ctx, 1 << 19).get() == 3);
  }

  TEST_CASE_FIXTURE(CompiledOnly, "the firmware outlives the thread that opened it, but not its context") {
    {
      std::optional<vcc::Context> ctx;
      std::thread([&] { ctx.emplace("hexagon"); }).join();
      CHECK(launch<wild::divide>(*ctx, -7, 2).get() == -3);
    }
    CHECK(children().empty());
  }

  TEST_CASE_FIXTURE(CompiledOnly, "a busy firmware ends with a parent that is killed, though a forked child lives on") {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const pid_t parent = fork();
    if (parent == 0) {
      vcc::Context ctx{"hexagon"};
      const pid_t firmware = children().at(0);
      const pid_t bystander = fork();
      if (bystander == 0) pause();
      launch<wild::hang>(upload(ctx, Ints{0}));
      const std::array processes{firmware, bystander};
      if (write(ends[1], &processes, sizeof processes) > 0) pause();
      _exit(1);
    }
    std::array<pid_t, 2> processes{};
    REQUIRE(read(ends[0], &processes, sizeof processes) > 0);
    kill(parent, SIGKILL);
    CHECK(waitpid(parent, nullptr, 0) == parent);
    CHECK(waitpid(processes[0], nullptr, 0) == processes[0]);
    kill(processes[1], SIGKILL);
    CHECK(waitpid(processes[1], nullptr, 0) == processes[1]);
  }

  TEST_CASE_FIXTURE(CompiledOnly, "a forked child cannot disturb its parent's device, and can open its own") {
    vcc::Context ctx{"hexagon"};
    auto values = upload(ctx, Ints{6});
    const pid_t child = fork();
    if (child == 0) {
      vcc::Context own{"hexagon"};
      const bool refused = error_of([&] { cells(values); }) == Mentions{"after fork"};
      _exit(refused && launch<wild::divide>(own, 6, 3).get() == 2 ? 0 : 1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(cells(values) == Ints{6});
  }

  TEST_CASE_FIXTURE(CompiledOnly, "chips are open at once, each with its own memory and its range of cores") {
    vcc::Context first{vcc::NpuDesc{.driver = "hexagon"}};
    vcc::Context second{vcc::NpuDesc{.driver = "hexagon", .chip = 1, .first_core = 1, .cores = 2}};
    CHECK(first.device() == "hexagon");
    CHECK(second.device() == "hexagon:1/1-2");
    auto here = upload(first, Ints{1, 2});
    auto there = upload(second, Ints{3, 4});
    CHECK(launch<wild::take_scratch>(second, 1 << 20).get() == 3);
    first.copy(there, here);
    CHECK(error_of([&] { launch<wild::divide>(second, 1, 0).get(); }) == Mentions{"hexagon:1 "});
    CHECK(cells(here) == Ints{3, 4});

    CHECK(error_of([] { vcc::Context{vcc::NpuDesc{"hexagon", 0, 3, 2}}; }) == Mentions{"no cores '3-4'", "0-3"});
    CHECK(error_of([] { vcc::Context{vcc::NpuDesc{"hexagon", 9}}; }) == Mentions{"hexagon:9", "hexagon:3"});
    CHECK(vcc::Context{vcc::NpuDesc{"hexagon", 2, 3}}.device() == "hexagon:2/3-3");
  }

  TEST_CASE("a kernel with no code is staged to the host and back") {
    const Setting fallback("VCC_FALLBACK", "warn");
    vcc::Context ctx{"hexagon"};
    auto values = upload(ctx, Ints{1, 2, 3});
    CHECK(vcc::test::warnings_of([&] { CHECK(launch<unbuilt_sum>(values, values).get() == 6); }) ==
          Mentions{"unbuilt_sum runs its original body", "--target native,hexagon"});
    CHECK(cells(values) == Ints{1, 3, 6});
  }
}

TEST_CASE("without QEMU, the device says what to install, and is never the default with it") {
  CHECK(vcc::Context().device() == "native");
  const Setting path("PATH", "/nowhere");
  CHECK(error_of([] { vcc::Context{"hexagon:1"}; }) == Mentions{"absent", "qemu-user"});
  const Setting named("VCC_QEMU_HEXAGON", "/bin/false");
  CHECK(error_of([] { vcc::Context{"hexagon"}; }) == Mentions{"firmware ended"});
}

}  // namespace
