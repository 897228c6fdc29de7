// The result of one launch as an argument of another.
#include "host_memory.hpp"

namespace future_arguments {

using Cells = View<int, m<N>>;

// Nothing bounds its work, so it is queued.
[[device]] int total(Cells x) {
  vcc::require(x[0] >= 0, "a negative cell");
  return vcc::reduce_sum(x.size(), [&](Index i) { return vcc::reduce_sum(x[i] & 1, [](Index) { return 1; }); });
}

[[device]] void raise(Cells x, Index amount, double factor) {
  vcc::parallel_for(x.size(), [&](Index i) { x[i] = static_cast<int>((x[i] + amount) * factor) % 1001; });
}

TEST_CASE("a chain of launches passes numbers on, widened where needed") {
  vcc::Context ctx, original("cpu");
  auto x = upload(ctx, counting<int>(300)), y = upload(original, counting<int>(300));
  for (int step = 0; step < 40; ++step) {
    const auto odd = launch<total>(x);
    launch<raise>(x, odd, launch<total>(x.slice(N, 0, 9)));
    launch<raise>(y, launch<total>(y).get(), launch<total>(y.slice(N, 0, 9)).get());
  }
  CHECK(cells(x) == cells(y));
}

struct Ends {
  int first;
  double last;
};

[[device]] Ends ends_of(Cells x) { return {x[0], x[x.size() - 1] + 0.5}; }
[[device]] double weigh(const Ends& ends, std::tuple<int, int> more) {
  return ends.first + ends.last * std::get<0>(more) + std::get<1>(more);
}

TEST_CASE("a future may give a struct, lie in a tuple, and go to a launch with no tensor") {
  vcc::Context ctx;
  auto x = upload(ctx, Ints{3, 5, 8});
  CHECK(launch<weigh>(launch<ends_of>(x), std::tuple{launch<total>(x), 100}).get() == 120);
}

static_assert(!vcc::DeviceFn<raise, Cells, vcc::Future<double>, double>);
static_assert(!vcc::DeviceFn<raise, Cells, vcc::Future<std::uint64_t>, double>);
static_assert(!vcc::DeviceFn<raise, Cells, vcc::Future<void>, double>);

TEST_CASE("a launch fails, and does not run, if one that gives it an argument has failed, and the error comes once") {
  vcc::Context ctx;
  auto x = upload(ctx, Ints{-1, 2});
  const auto last = launch<raise>(x, launch<total>(x), 2);
  CHECK(error_of([&] { last.get(); }) == Mentions{"a negative cell", "total"});
  CHECK(cells(x) == Ints{-1, 2});
  launch<raise>(x, launch<total>(x), 2);
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"a negative cell"});
  CHECK(error_of([&] { ctx.sync(); }) == "");
}

TEST_CASE("a future of another context, or of no work, is refused") {
  vcc::Context ctx, other("cpu");
  auto x = upload(ctx, Ints{1}), y = upload(other, Ints{1});
  CHECK(error_of([&] { launch<raise>(x, launch<total>(y), 1); }) == Mentions{"another context", "get()"});
  CHECK(error_of([&] { launch<raise>(x, vcc::Future<int>(), 1); }) == Mentions{"no work"});
}

}  // namespace future_arguments
