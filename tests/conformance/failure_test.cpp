// How a kernel fails its launch.
#include <array>
#include <optional>
#include <string>

#include "harness/tensors.hpp"

#undef NDEBUG
#include <cassert>

namespace failures {

[[device]] void store_if_positive(View<int, m<N>> out, int value) noexcept {
  vcc::require(value > 0, "the value must be 100%s positive");
  out(0) = value;
}

[[device]] Index check_each(View<const int, m<N>> values) {
  vcc::parallel_for(values.extent(N), [&](Index i) { vcc::require(values(i) != 1, "found a one"); });
  return vcc::reduce_sum(2, [&](Index) {
    return vcc::reduce_sum(values.extent(N), [&](Index i) {
      vcc::require(values(i) != 2, "found a two");
      return Index{1};
    });
  });
}

[[device]] void assert_each(View<const int, m<N>> values) {
  assert(values.extent(N) > 0);
  vcc::parallel_for(values.extent(N), [&](Index i) { assert(values(i) >= 0); });
}

[[device]] int use_checked_access(std::size_t index, bool present) {
  const std::array values{1, 2, 3};
  return values.at(index) + (present ? std::optional(10) : std::nullopt).value();
}

[[device]] HbmTensor<int, m<N>> resize(vcc::Context& ctx, View<const int, m<N>>, Index size) {
  return ctx.alloc<int, m<N>>(N(size));
}

[[device]] void replace(vcc::Context& ctx, HbmTensor<int, m<N>>& tensor) { tensor = ctx.alloc<int, m<N>>(N(1)); }

TEST_CASE("require fails the launch with its message, before the code after it, and later launches run") {
  vcc::Context ctx;
  auto out = upload(ctx, Ints{7});
  CHECK(error_of([&] { launch<store_if_positive>(out, -1).get(); }) ==
        Mentions{"the value must be 100%s positive", "store_if_positive"});
  CHECK(cells(out) == Ints{7});
  launch<store_if_positive>(out, 8);
  CHECK(cells(out) == Ints{8});
}

TEST_CASE("the failure of a dropped launch is thrown by the next wait") {
  vcc::Context ctx;
  auto out = upload(ctx, Ints{7});
  launch<store_if_positive>(out, -1);
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"positive"});
  CHECK_NOTHROW(ctx.sync());
}

TEST_CASE("require fails from any iteration of a loop or a nested reduction, or from all at once") {
  vcc::Context ctx;
  constexpr Index count = 200'003;
  const auto error_with = [&](auto value_at) {
    return error_of([&] { launch<check_each>(upload(ctx, tabulate<int>(count, value_at))).get(); });
  };
  for (const Index place : {Index{0}, count / 2, count - 1}) {
    CHECK(error_with([&](Index i) { return i == place ? 1 : 0; }) == Mentions{"found a one"});
    CHECK(error_with([&](Index i) { return i == place ? 2 : 0; }) == Mentions{"found a two"});
  }
  CHECK(error_with([](Index) { return 1; }) == Mentions{"found a one"});
  CHECK(launch<check_each>(upload(ctx, Ints(count))).get() == 2 * count);
}

TEST_CASE("a failed assert is a vcc::Error that quotes its condition") {
  vcc::Context ctx;
  const auto error_with = [&](const Ints& values) {
    return error_of([&] { launch<assert_each>(upload(ctx, values)).get(); });
  };
  CHECK(error_with({}) == Mentions{"values.extent(N) > 0", "assert_each"});
  CHECK(error_with({1, -1, 1}) == Mentions{"values(i) >= 0"});
  CHECK(error_with({1}).empty());
}

TEST_CASE("a throw inside the standard library is a vcc::Error") {
  CHECK(error_of([] { launch<use_checked_access>(3, true).get(); }) == Mentions{"use_checked_access"});
  CHECK(error_of([] { launch<use_checked_access>(0, false).get(); }) == Mentions{"use_checked_access"});
  CHECK(launch<use_checked_access>(2, true).get() == 13);
}

TEST_CASE("a result of another size than the parameters' axis is a vcc::Error") {
  vcc::Context ctx;
  CHECK(error_of([&] { launch<resize>(ctx, upload(ctx, Ints(5)), 9).get(); }) == Mentions{"axis N", "5", "9"});
}

TEST_CASE("a size that is negative, overflows or exceeds memory is a vcc::Error in a kernel too") {
  vcc::Context ctx;
  const auto error_with = [&](Index size) {
    return error_of([&] { launch<resize>(ctx, upload(ctx, Ints(5)), size).get(); });
  };
  CHECK(error_with(-4) == Mentions{"negative", "-4"});
  CHECK(error_with(Index{1} << 62) == Mentions{"does not fit"});
  CHECK(error_with(Index{1} << 50) == Mentions{"out of memory"});
}

TEST_CASE("replacing a tensor that was passed by reference is a vcc::Error") {
  vcc::Context ctx;
  auto tensor = upload(ctx, Ints{7});
  CHECK(error_of([&] { launch<replace>(ctx, tensor).get(); }) == Mentions{"cannot replace"});
  CHECK(cells(tensor) == Ints{7});
}

}  // namespace failures
