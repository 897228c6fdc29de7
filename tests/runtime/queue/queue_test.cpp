// The order of a context's work, and what becomes of its errors. The functions here run as original bodies, so they
// can hold the queue still.
#include <atomic>
#include <optional>
#include <thread>

#include "harness/environment.hpp"
#include "runtime/queue/gate.hpp"

namespace {

using namespace vcc::test;

vcc::Context* outer_context = nullptr;

void append_digit(View<int, m<N>> number, int digit) { number(0) = number(0) * 10 + digit; }
void throw_number(vcc::Context&) { throw 7; }
void wait_for_own_context(vcc::Context&) { outer_context->sync(); }
HbmTensor<int, m<>> make_tensor(vcc::Context& ctx) { return ctx.alloc<int, m<>>(); }

TEST_CASE("launches, copies and fills happen in the order they were issued") {
  vcc::Context ctx{"cpu"};
  auto number = upload(ctx, Ints{9});
  auto saved = upload(ctx, Ints{0});
  const Gate gate(ctx);
  ctx.fill(number, 1);
  launch<append_digit>(number, 2);
  ctx.copy(number, saved);
  const auto early = number.to_host();
  launch<append_digit>(number, 3);
  Gate::open();
  CHECK(cells(number) == Ints{123});
  CHECK(cells(saved) == Ints{12});
  CHECK(early.get().to_vector() == Ints{12});
}

TEST_CASE("queued work keeps the tensors that the program has dropped") {
  vcc::Context ctx{"cpu"};
  const Gate gate(ctx);
  const auto future = launch<first>(upload(ctx, Ints(1 << 20, 5)));
  Gate::open();
  CHECK(future.get() == 5);
}

TEST_CASE("a backlog of any length is all done") {
  vcc::Context ctx{"cpu"};
  auto number = upload(ctx, Ints{0});
  for (int i = 0; i < 20'000; ++i) launch<increment>(number);
  CHECK(cells(number) == Ints{20'000});
}

TEST_CASE("threads may share a context, and its work still runs one piece at a time") {
  vcc::Context ctx{"cpu"};
  auto number = upload(ctx, Ints{0});
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 2000; ++i) {
        const auto future = launch<increment>(number);
        if (i % 7 == 0) future.get();
        if (i % 101 == 0) ctx.sync();
        if (i % 211 == 0) cells(number);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(cells(number) == Ints{8000});
}

TEST_CASE("a tensor stays usable after its context is gone") {
  HbmTensor<int, m<N>> number;
  {
    vcc::Context ctx{"cpu"};
    number = upload(ctx, Ints{1});
    launch<append_digit>(number, 2);
  }
  launch<append_digit>(number, 3);
  CHECK(cells(number) == Ints{123});
}

TEST_CASE("a future throws its own error, each time, and the context does not") {
  vcc::Context ctx{"cpu"};
  {
    const auto future = launch<fail_with>(ctx, 1);
    CHECK_NOTHROW(ctx.sync());
    CHECK(error_of([&] { future.get(); }) == Mentions{"first failure", "fail_with"});
    CHECK(error_of([&] { future.get(); }) == Mentions{"first failure"});
  }
  CHECK_NOTHROW(ctx.sync());
}

TEST_CASE("errors whose futures were dropped are thrown by the next waits, oldest first and once each") {
  vcc::Context ctx{"cpu"};
  auto number = upload(ctx, Ints{0});
  {
    const Gate gate(ctx);
    launch<fail_with>(ctx, 1);
    launch<fail_with>(ctx, 2);
    launch<increment>(number);
  }
  CHECK(error_of([&] { cells(number); }) == Mentions{"first failure"});
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"second failure"});
  CHECK(cells(number) == Ints{1});
}

TEST_CASE("an error is kept when its future is dropped after the failure") {
  vcc::Context ctx{"cpu"};
  auto future = launch<fail_with>(ctx, 1);
  ctx.sync();
  future = {};
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"first failure"});
}

TEST_CASE("an earlier error does not displace the error of the future that throws it") {
  vcc::Context ctx{"cpu"};
  launch<fail_with>(ctx, 1);
  CHECK(error_of([&] { launch<fail_with>(ctx, 2).get(); }) == Mentions{"first failure"});
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"second failure"});
}

TEST_CASE("an error that nothing waits for is printed when the context closes") {
  CHECK(warnings_of([] {
          vcc::Context ctx{"cpu"};
          launch<fail_with>(ctx, 1);
        }) == Mentions{"warning", "first failure"});
}

TEST_CASE("whatever an original body throws is a vcc::Error") {
  vcc::Context ctx{"cpu"};
  CHECK(error_of([&] { launch<throw_number>(ctx).get(); }) == Mentions{"threw", "throw_number"});
}

TEST_CASE("an original body that waits for its own context fails instead of hanging") {
  vcc::Context ctx{"cpu"};
  outer_context = &ctx;
  CHECK(error_of([&] { launch<wait_for_own_context>(ctx).get(); }) == Mentions{"kernel cannot", "wait"});
}

TEST_CASE("an empty future, or a tensor taken twice, is a vcc::Error") {
  vcc::Context ctx{"cpu"};
  CHECK(error_of([] { vcc::Future<int>().get(); }) == Mentions{"no work"});
  const auto future = launch<make_tensor>(ctx);
  future.get();
  CHECK(error_of([&] { future.get(); }) == Mentions{"already taken"});
}

}  // namespace
