// The runtime's side of driver.h, on a device whose memory the host cannot address.
#include <optional>

#include "harness/environment.hpp"
#include "harness/remote_driver.hpp"
#include "harness/tensors.hpp"

namespace {

using vcc::test::remote_activity;
using vcc::test::Setting;
using vcc::test::warnings_of;

void running_sum(View<const int, m<N>> from, View<int, m<N>> to) {
  for (Index i = 0; i < from.extent(N); ++i) to(i) += from(i);
}

int peek(View<const int, m<N>> values) { return values(0); }
int unbuilt(vcc::Context&) { return 1; }
int forbidden(vcc::Context&) { return 1; }

HbmTensor<int, m<N>> allocate_twice(vcc::Context& ctx, View<const int, m<N>> like, bool succeed) {
  const auto scratch = ctx.alloc<int, m<N>>(N(100));
  auto result = ctx.alloc<int, m<N>>(N(like.extent(N)));
  vcc::require(succeed, "told to fail");
  return result;
}

std::string refusal_of(const VccDriver& driver) {
  VccMessage why{};
  return vcc_register_driver(&driver, &why) == VCC_OK ? "" : why.text;
}

TEST_CASE("a driver of another version, with a taken name or with a part missing is refused") {
  VccDriver driver = vcc::test::remote_driver();
  CHECK(refusal_of(driver) == Mentions{"already", "remote"});
  for (const char* name : {"", "a:b", "a/b", "a,b", "a b"}) {
    driver.name = name;
    CHECK(refusal_of(driver) == Mentions{"the driver's name"});
  }
  driver.name = "other";
  driver.read = nullptr;
  CHECK(refusal_of(driver) == Mentions{"lacks"});
  driver.version = 99;
  CHECK(refusal_of(driver) == Mentions{"version 99"});
}

TEST_CASE("a tensor's address is the device's own") {
  vcc::Context ctx{"remote"};
  CHECK((upload(ctx, Ints{1}).address() >> 31) == 1);
}

TEST_CASE("a device closes after its last tensor is freed") {
  std::optional<vcc::Context> ctx(std::in_place, "remote");
  auto tensor = upload(*ctx, Ints{1, 2});
  ctx.reset();
  CHECK(remote_activity().open_devices == 1);
  CHECK(cells(tensor) == Ints{1, 2});
  tensor = {};
  CHECK(remote_activity().open_devices == 0);
}

TEST_CASE("copies go between any two contexts") {
  vcc::Context near{"native"};
  vcc::Context far{"remote"};
  vcc::Context farther{"remote:1"};
  const auto start = counting_matrix<int>(near, 2, 3);
  auto turned = far.alloc<int, m<Col, Row>>(Row(2), Col(3));
  auto third = farther.alloc<int, m<Col, Row>>(Row(2), Col(3));
  auto end = near.alloc<int, m<Col, Row>>(Row(2), Col(3));
  far.copy(start, turned);
  far.copy(turned, third);
  near.copy(third, end);
  CHECK(cells(end) == Ints{0, 3, 1, 4, 2, 5});
}

TEST_CASE("an original body gets each buffer staged once, so its arguments still overlap") {
  const Setting fallback("VCC_FALLBACK", "allow");
  vcc::Context ctx{"remote"};
  auto values = upload(ctx, Ints{1, 1, 1, 1});
  remote_activity().reads = remote_activity().writes = 0;
  launch<running_sum>(values.slice(N, 0, 3), values.slice(N, 1, 3)).get();
  CHECK(remote_activity().reads == 1);
  CHECK(remote_activity().writes == 1);
  CHECK(cells(values) == Ints{1, 2, 3, 4});
}

TEST_CASE("a tensor that a kernel only reads is not written back") {
  const Setting fallback("VCC_FALLBACK", "allow");
  vcc::Context ctx{"remote"};
  auto values = upload(ctx, Ints{7, 8});
  remote_activity().writes = 0;
  CHECK(launch<peek>(values.slice(N, 1, 1)).get() == 8);
  CHECK(remote_activity().writes == 0);
}

TEST_CASE("a launch gives back all but its result, and everything if it fails") {
  const Setting fallback("VCC_FALLBACK", "allow");
  vcc::Context ctx{"remote"};
  const auto like = upload(ctx, Ints{1});
  const auto round = [&] {
    CHECK(error_of([&] { launch<allocate_twice>(ctx, like, false).get(); }) == Mentions{"told to fail"});
    CHECK((launch<allocate_twice>(ctx, like, true).get().address() >> 31) == 1);
  };
  round();
  remote_activity().allocations = 0;
  for (int i = 0; i < 10; ++i) round();
  CHECK(remote_activity().allocations == 0);
}

TEST_CASE("a driver's failure is a vcc::Error with its words, and the context recovers") {
  vcc::Context ctx{"remote"};
  auto values = upload(ctx, Ints{1});
  CHECK(error_of([&] { ctx.alloc<char, m<N>>(N(vcc::test::remote_memory_bytes)); }) == Mentions{"is full"});
  remote_activity().unplugged = true;
  CHECK(error_of([&] { cells(values); }) == Mentions{"unplugged"});
  CHECK(error_of([&] { upload(ctx, Ints{1}); }) == Mentions{"unplugged"});
  remote_activity().unplugged = false;
  CHECK(cells(values) == Ints{1});
}

TEST_CASE("the fallback warns once for a kernel, with the cause and the command for its device") {
  const Setting fallback("VCC_FALLBACK", "");
  const std::string warnings = warnings_of([] {
    for (int i = 0; i < 2; ++i) {
      vcc::Context ctx{"remote"};
      CHECK(launch<unbuilt>(ctx).get() + launch<unbuilt>(ctx).get() == 2);
    }
  });
  CHECK(warnings == Mentions{"unbuilt", "no artifact", "vcc build", "--target native,remote"});
  CHECK(vcc::test::occurrences(warnings, "warning") == 1);
}

TEST_CASE("VCC_FALLBACK=error fails every such launch, but not on cpu") {
  const Setting fallback("VCC_FALLBACK", "error");
  vcc::Context ctx{"remote"};
  for (int i = 0; i < 2; ++i)
    CHECK(error_of([&] { launch<forbidden>(ctx).get(); }) == Mentions{"forbidden", "no artifact", "vcc build"});
  vcc::Context cpu{"cpu"};
  CHECK(launch<forbidden>(cpu).get() == 1);
}

}  // namespace
