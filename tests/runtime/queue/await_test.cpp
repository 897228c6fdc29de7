// Waiting without blocking, and what the kind of the host program changes.
#include <coroutine>
#include <future>
#include <optional>
#include <thread>

#include "runtime/queue/gate.hpp"

namespace {

using namespace vcc::test;
using vcc::RuntimeKind;

// A coroutine that starts at once, and whose outcome a thread can wait for.
struct Job {
  std::future<int> outcome;
  std::coroutine_handle<> handle;

  struct promise_type {
    std::promise<int> promise;
    Job get_return_object() { return {promise.get_future(), std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(int value) { promise.set_value(value); }
    void unhandled_exception() { promise.set_exception(std::current_exception()); }
  };
};

Job await(const vcc::Future<int>& future) { co_return co_await future; }

struct Kind {
  explicit Kind(RuntimeKind kind) { vcc::set_runtime_kind(kind); }
  Kind(const Kind&) = delete;
  Kind& operator=(const Kind&) = delete;
  ~Kind() { vcc::set_runtime_kind(RuntimeKind::Sync); }
};

TEST_CASE("co_await frees the thread, and resumes every coroutine that waits") {
  vcc::Context ctx{"cpu"};
  const Gate gate(ctx);
  const auto future = launch<first>(upload(ctx, Ints{42}));
  Job one = await(future);
  Job other = await(future);
  Gate::open();
  CHECK(one.outcome.get() == 42);
  CHECK(other.outcome.get() == 42);
}

TEST_CASE("a coroutine may go on launching after it resumes, and co_await throws errors") {
  vcc::Context ctx{"cpu"};
  auto number = upload(ctx, Ints{0});
  const auto count_then_fail = [](vcc::Context& context, View<int, m<N>> view) -> Job {
    for (int i = 0; i < 100; ++i) co_await launch<increment>(view);
    try {
      co_await launch<fail_with>(context, 1);
    } catch (const vcc::Error& error) {
      co_return Mentions{"first failure"} == error.what() ? 1 : 0;
    }
    co_return 0;
  };
  Job job = count_then_fail(ctx, number);
  CHECK(job.outcome.get() == 1);
  CHECK(cells(number) == Ints{100});
}

TEST_CASE("closing a context resumes the coroutines that wait for its work") {
  for (int round = 0; round < 200; ++round) {
    std::optional<vcc::Context> ctx(std::in_place, "cpu");
    auto number = upload(*ctx, Ints{0});
    for (int i = 0; i < 50; ++i) launch<increment>(number);
    const auto future = launch<first>(number);
    Job job = await(future);
    ctx.reset();
    REQUIRE(job.outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
    CHECK(job.outcome.get() == 50);
  }
}

TEST_CASE("resume_on goes on where the caller says, whether or not the work is done by then") {
  vcc::Context ctx{"cpu"};
  for (const bool done : {false, true}) {
    const Gate gate(ctx);
    vcc::Future<int> future = launch<first>(upload(ctx, Ints{42}));
    if (done) Gate::open(), ctx.sync();
    std::promise<std::coroutine_handle<>> posted;
    std::thread::id resumed_on;
    Job job = [](vcc::Future<int> work, std::promise<std::coroutine_handle<>>& mailbox,
                 std::thread::id& thread) -> Job {
      const int value =
          co_await std::move(work).resume_on([&](std::coroutine_handle<> handle) { mailbox.set_value(handle); });
      thread = std::this_thread::get_id();
      co_return value;
    }(std::move(future), posted, resumed_on);
    Gate::open();
    const std::coroutine_handle<> handle = posted.get_future().get();
    CHECK(resumed_on == std::thread::id());
    handle.resume();
    CHECK(resumed_on == std::this_thread::get_id());
    CHECK(job.outcome.get() == 42);
    ctx.sync();
  }
}

TEST_CASE("then hands its callback a future that is ready, and an error that the callback ignores is not lost") {
  vcc::Context ctx{"cpu"};
  std::promise<bool> called;
  const Gate gate(ctx);
  launch<fail_with>(ctx, 1).then([](vcc::Future<void>) {});
  launch<first>(upload(ctx, Ints{42})).then([&](vcc::Future<int> done) { called.set_value(done.ready()); });
  Gate::open();
  CHECK(called.get_future().get());
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"first failure"});
}

TEST_CASE("a coroutine that is destroyed with its future is not resumed, though its work is done") {
  vcc::Context ctx{"cpu"};
  std::promise<void> entered, released;
  bool resumed = false;
  const Gate gate(ctx);
  launch<first>(upload(ctx, Ints{1})).then([&](vcc::Future<int>) {
    entered.set_value();
    released.get_future().wait();
  });
  const Job job = [](vcc::Future<int> future, bool& flag) -> Job {
    const vcc::Future<int> own = std::move(future);
    co_await own;
    flag = true;
    co_return 0;
  }(launch<first>(upload(ctx, Ints{2})), resumed);
  Gate::open();
  entered.get_future().wait();
  ctx.sync();
  job.handle.destroy();
  released.set_value();
  ctx = vcc::Context("cpu");
  CHECK(!resumed);
}

TEST_CASE("far ahead of a stalled queue, an issuer waits under Sync and goes on under Async") {
  constexpr int launches = 20'000;
  for (const RuntimeKind kind : {RuntimeKind::Sync, RuntimeKind::Async}) {
    const Kind scope(kind);
    vcc::Context ctx{"cpu"};
    auto number = upload(ctx, Ints{0});
    const Gate gate(ctx);
    std::atomic<int> issued = 0;
    std::thread issuer([&] {
      for (; issued < launches; ++issued) launch<increment>(number);
    });
    while (issued < (kind == RuntimeKind::Sync ? 4096 : launches)) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    CHECK(issued == (kind == RuntimeKind::Sync ? 4096 : launches));
    Gate::open();
    issuer.join();
    CHECK(cells(number) == Ints{launches});
  }
}

TEST_CASE("under Async, a readback neither blocks its awaiter nor needs the queue once it is done") {
  const Kind scope(RuntimeKind::Async);
  vcc::Context ctx{"cpu"};
  auto values = upload(ctx, Ints(1 << 20, 7));
  HostTensor<int, m<N>> snapshot;
  const Gate before(ctx);
  Job job = [](View<int, m<N>> view, HostTensor<int, m<N>>& result) -> Job {
    result = co_await view.to_host();
    co_return 0;
  }(values, snapshot);
  ctx.fill(values, 0);
  Gate::open();
  job.outcome.get();
  ctx.sync();
  const Gate after(ctx);
  CHECK(snapshot.to_vector() == Ints(1 << 20, 7));
}

thread_local int runs_on_this_thread = 0;
void count_run(vcc::Context&) { ++runs_on_this_thread; }

TEST_CASE("under NoStd, all work is done on the calling thread when it is issued") {
  const Kind scope(RuntimeKind::NoStd);
  vcc::Context ctx{"cpu"};
  CHECK(launch<count_run>(ctx).ready());
  CHECK(runs_on_this_thread == 1);
  CHECK(upload(ctx, Ints(1 << 20)).to_host().ready());
  CHECK(await(launch<first>(upload(ctx, Ints{42}))).outcome.get() == 42);
}

}  // namespace
