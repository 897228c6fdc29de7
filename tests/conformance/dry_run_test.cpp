// What a skipped launch does, and leaves undone.
#include <thread>

#include "harness/tensors.hpp"

namespace dry {

inline constexpr vcc::Axis<"Three", 3> Three;

[[device]] void bump(View<int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { values(i) += 1; });
}

[[device]] std::tuple<HbmTensor<float, m<N, Three>>, double, std::array<int, 2>> spread(vcc::Context& ctx,
                                                                                        View<const int, m<N>> values,
                                                                                        View<int, m<N>> flags) {
  auto result = ctx.alloc<float, m<N, Three>>(N(values.extent(N)));
  const auto out = result.view();
  vcc::parallel_for(values.extent(N), 3, [&](Index i, Index j) { out(i, j) = static_cast<float>(values(i)); });
  flags(0) = 9;
  return {std::move(result), 2.5, std::array{3, 4}};
}

TEST_CASE("a skipped launch gives shapes and zeros, and its tensors stay as they were") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(5)), flags = upload(ctx, Ints(5));
  {
    const vcc::DryRun dry;
    const auto [tensor, number, pair] = launch<spread>(ctx, values, flags).get();
    CHECK(tensor.extent(N) == 5);
    CHECK(tensor.extent(Three) == 3);
    CHECK(number == 0);
    CHECK(pair == std::array{0, 0});
  }
  launch<bump>(flags);
  CHECK(cells(flags) == Ints(5, 1));
}

TEST_CASE("a skipped launch still checks its arguments, and copies still happen") {
  vcc::Context ctx;
  const vcc::DryRun dry;
  auto five = upload(ctx, counting<int>(5)), nine = upload(ctx, counting<int>(9));
  CHECK(error_of([&] { launch<spread>(ctx, five, nine); }) == Mentions{"axis N is 5", "9"});
  ctx.fill(five, 7);
  CHECK(cells(five) == Ints(5, 7));
}

TEST_CASE("the mode is read when a launch is issued, on the thread that issues it") {
  vcc::Context ctx;
  auto values = upload(ctx, Ints(1 << 20));
  for (int i = 0; i < 8; ++i) launch<bump>(values);
  {
    const vcc::DryRun dry;
    launch<bump>(values);
    const vcc::RealRun real;
    launch<bump>(values);
    std::thread([&] { launch<bump>(values); }).join();
  }
  launch<bump>(values);
  CHECK(cells(values).back() == 10);
}

}  // namespace dry
