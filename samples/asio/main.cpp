// An event loop that stays free while kernels run.

// Asio 1.22 does not see that Clang has the standard's coroutines.
#define ASIO_HAS_CO_AWAIT 1
#define ASIO_HAS_STD_COROUTINE 1

#include <vcc/vcc.hpp>

#include <asio.hpp>
#include <cstdio>
#include <thread>
#include <tuple>

using vcc::Index;

// The number below `limit` whose Collatz sequence is longest, and its steps.
[[device]] std::tuple<Index, Index> longest_sequence(vcc::Context&, Index limit) {
  vcc::require(limit >= 2, "the limit is at least 2");
  const Index best = vcc::reduce_max(limit - 1, [&](Index i) {
    Index steps = 0;
    for (Index n = i + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps * limit + i + 1;
  });
  return {best % limit, best / limit};
}

// Asio's coroutines await only its own operations. This is one, which ends on the awaiting coroutine's executor.
template <class R>
asio::awaitable<R> result_of(vcc::Future<R> future) {
  vcc::Future<R> finished;
  const auto start = [&](auto handler) {
    auto busy = asio::prefer(asio::get_associated_executor(handler), asio::execution::outstanding_work.tracked);
    std::move(future).then([&finished, busy, handler = std::move(handler)](vcc::Future<R> done) mutable {
      finished = std::move(done);
      asio::post(busy, std::move(handler));
    });
  };
  co_await asio::async_initiate<decltype(asio::use_awaitable), void()>(start, asio::use_awaitable);
  co_return finished.get();
}

asio::awaitable<void> serve(vcc::Context& ctx, Index limit, int& waiting) {
  const std::thread::id loop_thread = std::this_thread::get_id();
  try {
    const auto [number, steps] = co_await result_of(vcc::launch<longest_sequence>(ctx, limit));
    std::printf("below %ld, %ld takes the most steps: %ld (on %s thread)\n", limit, number, steps,
                std::this_thread::get_id() == loop_thread ? "the loop's" : "another");
  } catch (const vcc::Error& error) {
    std::printf("refused: %s\n", error.what());
  }
  --waiting;
}

asio::awaitable<void> tick(const int& waiting) {
  asio::steady_timer timer(co_await asio::this_coro::executor);
  int ticks = 0;
  while (waiting != 0) {
    ++ticks;
    timer.expires_after(std::chrono::milliseconds(1));
    co_await timer.async_wait(asio::use_awaitable);
  }
  std::printf("the loop ticked %d times meanwhile\n", ticks);
}

int main() {
  vcc::set_runtime_kind(vcc::RuntimeKind::Async);
  asio::io_context loop;
  vcc::Context ctx;
  int waiting = 0;
  for (const Index limit : {1'000'000, 100, 0}) {
    ++waiting;
    asio::co_spawn(loop, serve(ctx, limit, waiting), asio::detached);
  }
  asio::co_spawn(loop, tick(waiting), asio::detached);
  loop.run();
}
