// The memory that queued work and the pool hold.
#include <vcc/runtime_kind.hpp>

#include <functional>
#include <thread>

#include "harness/environment.hpp"
#include "harness/remote_driver.hpp"
#include "runtime/queue/gate.hpp"

namespace {

using namespace vcc::test;

constexpr Index cells_in_mib = Index{1} << 18;

std::atomic<int> finished;

void use(View<const int, m<N>>) { ++finished; }
void use_both(View<int, m<N>>, View<int, m<N>>) { ++finished; }
HbmTensor<int, m<N>> pass(HbmTensor<int, m<N>> tensor) { return tensor; }

// Each call of `issue` leaves 8 MiB to the queue.
void check_bounded(vcc::Context& ctx, const std::function<void()>& issue) {
  finished = 0;
  int most_behind = 0;
  std::atomic<int> issued = 0;
  const Gate gate(ctx);
  std::jthread issuer([&] {
    for (; issued < 30; ++issued) {
      issue();
      most_behind = std::max(most_behind, issued - finished);
    }
  });
  while (issued < 8) std::this_thread::yield();
  Gate::open();
  issuer.join();
  ctx.sync();
  // 64 MiB, the one that passes that, and one that may be running.
  CHECK(most_behind <= 10);
}

TEST_CASE("an issuer that drops its tensors gets only so many bytes ahead of the queue") {
  vcc::Context ctx{"cpu"};
  check_bounded(ctx, [&] { launch<use>(ctx.alloc<int, m<N>>(N(8 * cells_in_mib))); });
}

TEST_CASE("so it does beside shared memory, and when its launches join shares that overlap") {
  vcc::Context ctx{"remote"};
  const auto host = HostTensor<int, m<N>>::from_vector(std::vector<int>(8 * cells_in_mib), N(8 * cells_in_mib));
  auto first = ctx.share(host);
  auto second = ctx.share(host);
  check_bounded(ctx, [&] { launch<use>(ctx.alloc<int, m<N>>(N(8 * cells_in_mib))); });
  check_bounded(ctx, [&] { launch<use_both>(first, second); });
}

TEST_CASE("a tensor that is moved into a kernel and returned is the program's again") {
  vcc::Context ctx{"cpu"};
  auto large = ctx.alloc<int, m<N>>(N(100 * cells_in_mib));
  {
    const Gate gate(ctx);
    auto passed = launch<pass>(std::move(large));
    Gate::open();
    large = passed.get();
  }
  finished = 0;
  const Gate gate(ctx);
  for (int i = 0; i < 3; ++i) launch<use>(large);
  CHECK(finished == 0);
}

TEST_CASE("tensors that the program keeps never make an issuer wait") {
  vcc::Context ctx{"cpu"};
  finished = 0;
  std::vector<HbmTensor<int, m<N>>> kept;
  const Gate gate(ctx);
  for (int i = 0; i < 20; ++i) launch<use>(kept.emplace_back(ctx.alloc<int, m<N>>(N(8 * cells_in_mib))));
  CHECK(finished == 0);
}

TEST_CASE("an allocation waits for the queued work that holds its room, and is refused only after that") {
  const vcc::RuntimeKind usual = vcc::runtime_kind();
  vcc::set_runtime_kind(vcc::RuntimeKind::Async);
  vcc::Context ctx{"remote"};
  constexpr Index more_than_half = remote_memory_bytes / sizeof(int) * 5 / 8;
  const Gate gate(ctx);
  ctx.fill(ctx.alloc<int, m<N>>(N(more_than_half)).slice(N, 0, 1), 0);
  remote_activity().refusals = 0;
  const std::jthread opener([] {
    while (remote_activity().refusals < 2) std::this_thread::yield();
    Gate::open();
  });
  const auto kept = ctx.alloc<int, m<N>>(N(more_than_half));
  CHECK(error_of([&] { ctx.alloc<int, m<N>>(N(more_than_half)); }) == Mentions{"full"});
  vcc::set_runtime_kind(usual);
}

}  // namespace
