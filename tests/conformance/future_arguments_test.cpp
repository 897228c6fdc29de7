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
  vcc::parallel_for(x.size(),
                    [&](Index i) { x[i] = static_cast<int>(static_cast<double>(x[i] + amount) * factor) % 1001; });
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

[[device]] int capped_sum(View<const int, m<N>> x, int cap) {
  const auto add = [&](int a, int b) {
    vcc::require(a >= 0 && b >= 0, "a cell is negative");
    return std::min(a + b, cap);
  };
  return vcc::reduce(x.extent(N), 0, add, [&](Index i) { return 2 * x(i); });
}

[[device]] int plain_sum(View<const int, m<N>> x) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return x(i); });
}

TEST_CASE("a reduction's operation may use a future") {
  vcc::Context ctx;
  const auto x = upload(ctx, Ints(3000, 1));
  CHECK(launch<capped_sum>(x, launch<plain_sum>(x)).get() == 3000);
}

[[device]] int above_all(View<const int, m<N>> x, int step) {
  vcc::parallel_for(x.extent(N), [&](Index i) { vcc::require(x(i) < step, "the step is too small"); });
  return step;
}

[[device]] void mark_share(View<int, m<N>> x, int parts) {
  vcc::parallel_for(x.extent(N) / parts, [&](Index i) { x(i) += 1; });
}

[[device]] void mark_in_steps(View<int, m<N>> x, int step) {
  for (Index at = 0; at < x.extent(N); at += step) vcc::parallel_for(step, [&](Index i) { x(at + i) = 0; });
}

TEST_CASE("a launch that takes the result of a failed one neither divides by it nor loops on it") {
  vcc::Context ctx;
  auto x = upload(ctx, Ints(8));
  CHECK(error_of([&] { launch<mark_share>(x, launch<above_all>(x, 0)).get(); }) == Mentions{"the step is too small"});
  CHECK(error_of([&] { launch<mark_in_steps>(x, launch<above_all>(x, 0)).get(); }) ==
        Mentions{"the step is too small"});
  CHECK(cells(x) == Ints(8));
}

}  // namespace future_arguments
