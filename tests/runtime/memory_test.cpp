// The memory that queued work and the pool hold.
#include <vcc/runtime_kind.hpp>

#include <thread>

#include "harness/environment.hpp"
#include "harness/remote_driver.hpp"
#include "runtime/gate.hpp"

namespace {

using namespace vcc::test;

constexpr Index cells_in_mib = Index{1} << 18;

std::atomic<int> finished;
int most_behind = 0;

void use(View<const int, m<N>>) { ++finished; }

TEST_CASE("an issuer that drops its tensors gets only so many bytes ahead of the queue") {
  vcc::Context ctx{"cpu"};
  finished = 0;
  std::atomic<int> issued = 0;
  const Gate gate(ctx);
  std::jthread issuer([&] {
    for (; issued < 100; ++issued) {
      launch<use>(ctx.alloc<int, m<N>>(N(8 * cells_in_mib)));
      most_behind = std::max(most_behind, issued - finished);
    }
  });
  while (issued < 9) std::this_thread::yield();
  Gate::open();
  issuer.join();
  // 64 MiB, the one that passes that, and one that may be running.
  CHECK(most_behind <= 10);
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
