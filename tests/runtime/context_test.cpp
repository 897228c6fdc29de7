// Opening a context, and asking it for what cannot be had.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <limits>
#include <utility>

#include "harness/environment.hpp"
#include "harness/tensors.hpp"

#undef NDEBUG
#include <cassert>

namespace {

using vcc::test::Setting;

void two_tensors(View<int, m<N>>, View<int, m<N>>) {}
void two_contexts(vcc::Context&, vcc::Context&) {}

std::string error_with(const char* variable, const char* value) {
  const Setting default_device("VCC_DEVICE", "");
  const Setting setting(variable, value);
  return error_of([] { const vcc::Context ctx; });
}

TEST_CASE("the default device is native, and never an emulator") {
  const Setting none("VCC_DEVICE", "");
  CHECK(vcc::Context().device() == "native");
}

TEST_CASE("VCC_DEVICE chooses the default device, and a name overrides it") {
  const Setting device("VCC_DEVICE", "cpu");
  CHECK(vcc::Context().device() == "cpu");
  CHECK(vcc::Context("native").device() == "native");
  CHECK(vcc::Context("native:0").device() == "native");
  CHECK(vcc::Context("remote:1").device() == "remote:1");
}

TEST_CASE("an absent device is an error that lists those present") {
  for (const char* name : {"abacus", "native:1", "remote:2", "native:x", "Native"})
    CHECK(error_of([&] { const vcc::Context ctx{name}; }) == Mentions{name, "native", "cpu"});
}

TEST_CASE("an unknown value of a setting is an error that lists the known ones") {
  CHECK(error_with("VCC_DEVICE", "abacus") == Mentions{"VCC_DEVICE", "abacus", "native", "cpu"});
  CHECK(error_with("VCC_FALLBACK", "eror") == Mentions{"VCC_FALLBACK", "'eror'", "warn", "error", "allow"});
  CHECK(error_with("VCC_CPU_LEVEL", "z80") == Mentions{"VCC_CPU_LEVEL", "z80", "64"});
  CHECK(error_with("VCC_PERF_MAP", "yes") == Mentions{"VCC_PERF_MAP", "yes", "0, 1"});
  for (const char* count : {"0", "-1", "two", "2x", "1.5", "99999999999"})
    CHECK(error_with("VCC_THREADS", count) == Mentions{"VCC_THREADS", count});
}

TEST_CASE("a size that is negative, overflows or exceeds memory is a vcc::Error") {
  constexpr Index most = std::numeric_limits<Index>::max();
  for (const char* device : {"native", "cpu", "remote"}) {
    vcc::Context ctx{device};
    const auto matrix = [&](Index rows, Index columns) {
      return error_of([&] { ctx.alloc<double, m<Row, Col>>(Row(rows), Col(columns)); });
    };
    CHECK(matrix(-1, -1) == Mentions{"Row", "negative"});
    CHECK(matrix(Index{1} << 32, Index{1} << 32) == Mentions{"does not fit"});
    CHECK(matrix(most, 1) == Mentions{"does not fit"});
    CHECK(matrix(most / 8, 1) == Mentions{"out of memory"});
    CHECK(matrix(1 << 22, 1 << 22) == Mentions{"out of memory"});
    CHECK(matrix(4, 4).empty());
  }
}

TEST_CASE("a readback that would exceed the host's memory is a vcc::Error") {
  vcc::Context ctx{"cpu"};
  const auto row = upload(ctx, Ints(16));
  CHECK(error_of([&] { row.to_host<m<Row, N>>(Row(Index{1} << 44)); }) == Mentions{"out of memory"});
}

TEST_CASE("a launch cannot mix contexts") {
  vcc::Context one{"cpu"};
  vcc::Context other{"cpu"};
  CHECK(error_of([&] { launch<two_tensors>(upload(one, Ints{1}), upload(other, Ints{1})); }) ==
        Mentions{"argument 2", "another context"});
  CHECK(error_of([&] { launch<two_contexts>(one, other); }) == Mentions{"two different contexts"});
}

TEST_CASE("an empty tensor or context is a vcc::Error wherever it is used") {
  vcc::Context ctx{"cpu"};
  HbmTensor<int, m<N>> none;
  auto some = upload(ctx, Ints{});
  CHECK(error_of([&] { launch<two_tensors>(some, none); }) == Mentions{"argument 2", "no memory"});
  CHECK(error_of([&] { none.to_host(); }) == Mentions{"no memory"});
  CHECK(error_of([&] { ctx.copy(none, some); }) == Mentions{"no memory"});
  CHECK(error_of([&] { HostTensor<int, m<N>>().to_hbm(ctx); }) == Mentions{"no memory"});
  const vcc::Context taker = std::move(ctx);
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"moved from"});  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("an assert outside a kernel still aborts") {
  int status = 0;
  const std::string message = vcc::test::warnings_of([&] {
    const pid_t child = fork();
    if (child == 0) {
      (void)std::signal(SIGABRT, [](int) { _exit(3); });
      assert(child == 12345);
      _exit(0);
    }
    waitpid(child, &status, 0);
  });
  CHECK(WEXITSTATUS(status) == 3);
  CHECK(message == Mentions{"child == 12345"});
}

}  // namespace
