// Moving data with no kernel.
#include <optional>

#include "conformance/sizes.hpp"
#include "harness/tensors.hpp"

namespace copies {

using Cells = std::vector<vcc::Opt<int>>;
constexpr std::nullopt_t none = std::nullopt;

TEST_CASE("a tensor of any size comes back as it went") {
  vcc::Context ctx;
  for (const Index count : awkward_sizes) CHECK(cells(upload(ctx, counting<double>(count))) == counting<double>(count));
}

TEST_CASE("the wrong number of values is a vcc::Error") {
  CHECK(error_of([] { HostTensor<int, m<Row, Col>>::from_vector(Ints(5), Row(2), Col(3)); }) == Mentions{"5", "6"});
}

TEST_CASE("an upload, a readback and a copy of a host tensor are snapshots") {
  vcc::Context ctx;
  auto host = HostTensor<int, m<N>>::from_vector({1, 2}, N(2));
  const auto twin = host;
  auto device = host.to_hbm(ctx);
  host.data()[0] = 9;
  const auto readback = device.to_host();
  ctx.fill(device, 7).get();
  CHECK(twin.to_vector() == Ints{1, 2});
  CHECK(readback.get().to_vector() == Ints{1, 2});
}

TEST_CASE("a new layout holds the same logical tensor") {
  vcc::Context ctx;
  const auto host = HostTensor<int, m<Row, Col>>::from_vector(counting<int>(6), Row(2), Col(3));
  const auto turned = host.to_hbm<m<Col, Row>>(ctx);
  CHECK(cells(turned) == Ints{0, 3, 1, 4, 2, 5});
  CHECK(turned.to_host<m<Row, Col>>().get().to_vector() == counting<int>(6));
}

TEST_CASE("an axis that only the target has repeats the data") {
  vcc::Context ctx;
  const auto host = HostTensor<int, m<Col>>::from_vector({1, 2}, Col(2));
  CHECK(cells(host.to_hbm<m<Row, Col>>(ctx, Row(2))) == Ints{1, 2, 1, 2});
  CHECK(cells(host.to_hbm<m<Col, Row>>(ctx, Row(2))) == Ints{1, 1, 2, 2});
}

TEST_CASE("copy and fill write through views, in any direction, and leave the gaps alone") {
  vcc::Context ctx;
  auto x = counting_matrix<int>(ctx, 3, 3);
  auto host = HostTensor<int, m<Row>>::from_vector({-1, -2, -3}, Row(3));
  ctx.copy(host, x.at(Col, 0));
  ctx.fill(x.slice(Row, 1, 2).slice(Col, 2, 1), 9);
  ctx.copy(x.at(Col, 2), host).get();
  CHECK(cells(x) == Ints{-1, 1, 2, -2, 4, 9, -3, 7, 9});
  CHECK(host.to_vector() == Ints{2, 9, 9});
}

TEST_CASE("a copy onto its own source reads every cell before it writes any") {
  vcc::Context ctx;
  auto values = upload(ctx, counting<int>(5));
  ctx.copy(values.slice(N, 0, 4), values.slice(N, 1, 4));
  CHECK(cells(values) == Ints{0, 0, 1, 2, 3});
  auto x = counting_matrix<int>(ctx, 2, 2);
  ctx.copy(x.rename(Row, Col, Col, Row), x);
  CHECK(cells(x) == Ints{0, 2, 1, 3});
}

TEST_CASE("a copy between different sizes is a vcc::Error") {
  vcc::Context ctx;
  CHECK(error_of([&] { ctx.copy(upload(ctx, Ints(5)), upload(ctx, Ints(9))).get(); }) == Mentions{"N", "5", "9"});
}

TEST_CASE("cells that nothing has written stay empty through every move") {
  vcc::Context ctx;
  auto values = ctx.alloc<int, m<N>>(N(4));
  CHECK(values.to_host().get().to_buf() == Cells(4));
  ctx.fill(values.slice(N, 3, 1), 7);
  ctx.copy(HostTensor<int, m<N>>::from_buf({1, none}, N(2)).to_hbm(ctx), values.slice(N, 1, 2));
  CHECK(values.to_host().get().to_buf() == Cells{none, 1, none, 7});
}

TEST_CASE_TEMPLATE("both backends move data alike", B, vcc::Cpu, vcc::Npu) {
  vcc::Context ctx{B{}};
  const auto host = B::template from_buf<int, m<N>>({1, none, 3}, N(3));
  CHECK(B::to_buf(B::to_host(B::to_hbm(ctx, host)).get()) == Cells{1, none, 3});
}

}  // namespace copies
