// Several chips in one process.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "contexts.hpp"
#include "harness/environment.hpp"

namespace chips {

void for_each_context(const std::function<void(vcc::Context& ctx)>& test) {
  for (const int count : {1, 2, 3, 4}) {
    CAPTURE(count);
    vcc::Context ctx{vcc::Chips{count}};
    test(ctx);
  }
}

namespace {

using vcc::Chips, vcc::Context, vcc::NpuDesc, vcc::test::Setting;

TEST_CASE("chips are named by a list, by their parts, or by a count") {
  const Setting threads("VCC_THREADS", "5");
  CHECK(Context{Chips{2}}.device() == "native/0-1,native/2-4");
  CHECK(Context{Chips{2, "native/3-4"}}.device() == "native/3-3,native/4-4");
  CHECK(Context{Chips{3, "cpu"}}.device() == "cpu,cpu,cpu");
  CHECK(Context{Chips{7}}.chips() == 7);
  CHECK(Context{NpuDesc{"native", 0, 0, 1}, NpuDesc{"native", 0, 1}}.device() == "native/0-0,native/1-4");
  CHECK(Context{std::vector<NpuDesc>(3, {"cpu"})}.chips() == 3);
  const Setting device("VCC_DEVICE", "native/0, native/1");
  CHECK(Context{}.chips() == 2);
  CHECK(error_of([] { Context{Chips{2}}; }) == Mentions{"VCC_DEVICE names 2"});
}

TEST_CASE("a bad set of chips is refused") {
  CHECK(error_of([] { Context{"native,cpu"}; }) == Mentions{"one driver", "native and cpu"});
  CHECK(error_of([] { Context{"native,"}; }) == Mentions{"the device is ''"});
  CHECK(error_of([] { Context{Chips{0}}; }) == Mentions{"1 to 1024 chips, not 0"});
  CHECK(error_of([] { Context{std::vector<NpuDesc>{}}; }) == Mentions{"at least one chip"});
}

std::atomic<int> arrived;

// It is no kernel that vcc builds, so its original body runs.
void meet(Context& ctx) {
  ++arrived;
  while (arrived < ctx.chips()) std::this_thread::yield();
}

TEST_CASE("the chips run at once") {
  Context ctx{Chips{3, "cpu"}};
  launch<meet>(ctx).get();
  CHECK(arrived == 3);
}

TEST_CASE("tensors of several chips outlive their context") {
  auto x = [] {
    Context ctx{Chips{2}};
    return ctx.alloc<int, m<Row, Col>, vcc::even<Row>>(Row(3000), Col(99));
  }();
  launch<number>(x);
  CHECK(cells(x) == numbered(3000, 99).to_vector());
}

TEST_CASE("a process forks while its chips work") {
  Context ctx{Chips{3}};
  auto x = ctx.alloc<int, m<Row, Col>, vcc::even<Row>>(Row(9000), Col(99));
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 20; ++i) launch<number>(x);
    const pid_t child = fork();
    if (child == 0) _exit(cells(x).back() == 899998 ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
}

TEST_CASE("after a dry run, the same launches run frozen") {
  const auto work = [] {
    Context ctx{Chips{2}};
    launch<number>(ctx.alloc<int, m<Row, Col>, vcc::even<Row>>(Row(129), Col(300))).get();
  };
  const Setting frozen("VCC_TUNE", "frozen");
  CHECK(error_of(work) == Mentions{"no stored choice"});
  {
    const Setting cached("VCC_TUNE", "cached");
    const vcc::DryRun dry;
    work();
  }
  CHECK(error_of(work) == "");
}

}  // namespace
}  // namespace chips
