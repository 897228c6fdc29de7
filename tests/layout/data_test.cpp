// The program's own memory, the pool and the arena.
#include <sys/resource.h>
#include <vcc/dlpack.hpp>

#include "harness/environment.hpp"
#include "harness/remote_driver.hpp"
#include "harness/tensors.hpp"

namespace {

using Matrix = HostTensor<int, m<Row, Col>>;
using Line = HostTensor<int, m<N>>;
using vcc::test::remote_activity;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

TEST_CASE("borrowed memory and a moved vector reach native with no copy") {
  vcc::Context ctx("native");
  Ints values = counting<int>(6);
  const int* const first = values.data();
  CHECK(ctx.share(Matrix::borrow(values, Row(2), Col(2), Row.stride(3))).address() == address_of(first));
  CHECK(error_of([&] { Line::from_vector(std::move(values), N(5)); }) == Mentions{"6 values"});
  const auto shared =
      ctx.share(Line::from_vector(std::move(values), N(6)));  // NOLINT(bugprone-use-after-move): it was refused
  CHECK(shared.address() == address_of(first));
  CHECK(cells(shared) == counting<int>(6));
}

TEST_CASE("an allocated host tensor has no values until they are written") {
  auto line = Line::alloc(N(3));
  line(1) = 7;
  CHECK(line.to_buf() == std::vector<vcc::Opt<int>>{{}, 7, {}});
  std::fill_n(line.data(), 3, 5);
  CHECK(line.to_vector() == Ints{5, 5, 5});
  CHECK(error_of([] { Line::alloc(N(-1)); }) == Mentions{"negative"});
}

TEST_CASE("borrowed cells reach another device with one copy, and come back only if they were written") {
  vcc::Context ctx("remote");
  Ints values = counting<int>(100);
  auto shared = ctx.share(Line::borrow(values, N(100)));
  remote_activity().reads = remote_activity().writes = 0;
  CHECK(cells(shared) == values);
  CHECK(cells(shared) == values);
  ctx.sync();
  CHECK(remote_activity().writes == 1);
  CHECK(remote_activity().reads == 2);
}

TEST_CASE("a write that cannot come back is an error of the next wait") {
  vcc::Context ctx("remote");
  Ints values(4);
  auto shared = ctx.share(Line::borrow(values, N(4)));
  ctx.fill(shared, 1).get();
  remote_activity().unplugged = true;
  CHECK(!error_of([&] { ctx.sync(); }).empty());
  shared = {};
  remote_activity().unplugged = false;
  CHECK(error_of([&] { ctx.sync(); }) == Mentions{"shared memory"});
}

TEST_CASE("what the program writes into shared memory after sync is read, though the tensor began uninitialised") {
  vcc::Context ctx;
  Line host = Line::from_buf({std::nullopt}, N(1));
  const auto shared = ctx.share(host);
  ctx.sync();
  host(0) = 7;
  CHECK(cells(shared) == Ints{7});
}

TEST_CASE("a borrowed tensor follows its strides, and a copy of it has its own cells") {
  Ints values = counting<int>(11);
  const Matrix pitched = Matrix::borrow(values, Row.stride(4), Row(3), Col(3));
  const Matrix copy = pitched;  // NOLINT(performance-unnecessary-copy-initialization): the copy is what is tested
  values[4] = -4;
  CHECK(pitched.to_vector() == Ints{0, 1, 2, -4, 5, 6, 8, 9, 10});
  CHECK(copy(1, 0) == 4);
  CHECK(Matrix::borrow(values, Row(2), Col(3), Row.stride(1), Col.stride(2)).to_vector() == Ints{0, 2, -4, 1, 3, 5});
  CHECK(Line::borrow({}, N(0)).to_vector().empty());

  const Ints constant{1, 2};
  vcc::Context ctx;
  const View<const int, m<Row, Col>> repeated =
      ctx.share(HostTensor<const int, m<Row, Col>>::borrow(constant, Row(2), Col(2), Row.stride(0)));
  CHECK(cells(repeated) == Ints{1, 2, 1, 2});
}

TEST_CASE("a span or a stride that does not fit is an error") {
  Ints values(10);
  CHECK(error_of([&] { Matrix::borrow(values, Row(3), Col(3), Row.stride(4)); }) == Mentions{"10 cells", "11"});
  CHECK(error_of([&] { Matrix::borrow(values, Row(2), Col(4)); }) ==
        Mentions{"10 cells", "m<Row, Col> has 8", "stride"});
  CHECK(error_of([&] { Matrix::borrow(values, Row(2), Col(4), Row.stride(3)); }) ==
        Mentions{"Row is 3", "overlap", "4 or more"});
  CHECK(error_of([&] { Matrix::borrow(values, Row(2), Col(4), Row.stride(-4)); }) == Mentions{"negative stride -4"});
  CHECK(error_of([&] { Matrix::borrow(values, Row(3), Col(4), Row.stride(INT64_MAX)); }) == Mentions{"63 bits"});
}

struct Producer {
  Ints values = counting<int>(8);
  std::array<std::int64_t, 2> shape{3, 2};
  std::array<std::int64_t, 2> strides{1, 4};
  int deletions = 0;
  DLManagedTensor managed{{values.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), strides.data(), sizeof(int)},
                          this,
                          [](DLManagedTensor* self) { ++static_cast<Producer*>(self->manager_ctx)->deletions; }};

  std::string refusal() {
    return error_of([&] { vcc::from_dlpack<int, m<Row, Col>>(&managed); });
  }
};

TEST_CASE("a DLPack tensor is used in place, and deleted after its last use") {
  Producer producer;
  vcc::Context ctx("native");
  auto shared = ctx.share(vcc::from_dlpack<int, m<Row, Col>>(&producer.managed));
  CHECK(shared.address() == address_of(&producer.values[1]));
  CHECK(cells(shared) == Ints{1, 5, 2, 6, 3, 7});
  CHECK(producer.deletions == 0);
  shared = {};
  CHECK(producer.deletions == 1);

  producer.managed.dl_tensor.strides = nullptr;
  CHECK(vcc::from_dlpack<const int, m<Row, Col>>(producer.managed.dl_tensor).to_vector() == Ints{1, 2, 3, 4, 5, 6});
  CHECK(producer.deletions == 1);

  DLManagedTensor* exported = vcc::to_dlpack(Matrix::from_vector(counting<int>(6), Row(2), Col(3)));
  CHECK(exported->dl_tensor.strides[0] == 3);
  CHECK(vcc::from_dlpack<int, m<Row, Col>>(exported)(1, 2) == 5);
}

TEST_CASE("a DLPack tensor that does not fit is an error, and stays its producer's") {
  Producer producer;
  DLTensor& tensor = producer.managed.dl_tensor;
  tensor.byte_offset = 1;
  CHECK(producer.refusal() == Mentions{"aligned"});
  producer.strides[0] = -1;
  CHECK(producer.refusal() == Mentions{"Row", "negative stride"});
  tensor.ndim = 1;
  CHECK(producer.refusal() == Mentions{"1 dimensions", "m<Row, Col> has 2"});
  tensor.dtype.code = kDLFloat;
  CHECK(producer.refusal() == Mentions{"does not hold i32"});
  tensor.device.device_type = kDLCUDA;
  CHECK(producer.refusal() == Mentions{"not in the host's memory"});
  CHECK(producer.deletions == 0);
}

TEST_CASE("a versioned DLPack tensor that is read-only is taken only as const") {
  // The members of DLManagedTensorVersioned, which DLPack has had since 1.0.
  struct Versioned {
    struct {
      std::uint32_t major, minor;
    } version;
    void (*deleter)(Versioned*);
    std::uint64_t flags;
    DLTensor dl_tensor;
  };
  const Producer producer;
  Versioned read_only{{1, 0}, nullptr, 1, producer.managed.dl_tensor};
  CHECK(error_of([&] { vcc::from_dlpack<int, m<Row, Col>>(&read_only); }) == Mentions{"read-only"});
  CHECK(vcc::from_dlpack<const int, m<Row, Col>>(&read_only)(2, 1) == 7);
}

TEST_CASE("alloc in a loop asks nothing of the driver, and idle memory is given up when it is needed") {
  vcc::Context ctx("remote");
  const auto round = [&](Index step) {
    const auto small = ctx.alloc<int, m<N>>(N(100)), large = ctx.alloc<int, m<N>>(N(1'000'000 + step));
  };
  round(0);
  remote_activity().allocations = 0;
  for (Index step = 1; step < 1000; ++step) round(step);
  CHECK(remote_activity().allocations == 0);
  CHECK_NOTHROW(ctx.alloc<char, m<N>>(N(vcc::test::remote_memory_bytes - 100'000)));
}

TEST_CASE("on native, it touches no new page") {
  vcc::Context ctx("native");
  const auto faults_of_round = [&] {
    rusage before{}, after{};
    getrusage(RUSAGE_THREAD, &before);
    auto tensor = ctx.alloc<char, m<N>>(N(64 << 20));
    for (Index i = 0; i < 64; ++i) tensor.view()(i << 20) = 1;
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_minflt - before.ru_minflt;
  };
  faults_of_round();
  long fewest = faults_of_round();
  for (int i = 0; i < 20; ++i) fewest = std::min(fewest, faults_of_round());
  CHECK(fewest == 0);
}

TEST_CASE("the arena has the size that VCC_ARENA_SIZE gives") {
  const vcc::test::Setting size("VCC_ARENA_SIZE", "1M");
  vcc::Context ctx("native");
  const Line host = Line::from_vector({1, 2}, N(2));
  auto first = host.to_hbm(ctx, vcc::Address{0}), last = host.to_hbm(ctx, vcc::Address{(1 << 20) - 8});
  CHECK(&last.view()(0) - &first.view()(0) == (1 << 18) - 2);
  CHECK(error_of([&] { host.to_hbm(ctx, vcc::Address{(1 << 20) - 4}); }) == Mentions{"1.0 MiB", "VCC_ARENA_SIZE"});
  CHECK(error_of([&] { host.to_hbm(ctx, vcc::Address{-8}); }) == Mentions{"1.0 MiB"});
}

}  // namespace
