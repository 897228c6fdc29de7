// When the host waits for the card, and what stays on the card, against a test double.
#include <vcc/dlpack.hpp>

#include <numeric>

#include "drivers/gpu/in_new_process.hpp"
#include "drivers/gpu/kernels.hpp"

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's.
extern "C" {
int cuDevicePrimaryCtxRetain(void** context, int device);
int cuCtxPushCurrent_v2(void* context);
int cuCtxPopCurrent_v2(void** context);
int cuMemAlloc_v2(int** address, std::size_t bytes);
}
// NOLINTEND(readability-identifier-naming)

namespace vcc::test {
namespace {

std::ptrdiff_t waits() { return calls_of("cuStreamSynchronize") + calls_of("cuEventSynchronize"); }

std::ptrdiff_t transfers() { return calls_of("cuMemcpyHtoDAsync_v2") + calls_of("cuMemcpyDtoHAsync_v2"); }

// As cudaMalloc does. The host can read the double's memory.
std::span<int> allocate_on_card(std::size_t count) {
  void* context = nullptr;
  int* address = nullptr;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent_v2(context);
  cuMemAlloc_v2(&address, count * sizeof(int));
  cuCtxPopCurrent_v2(&context);
  return {address, count};
}

TEST_CASE("1,000 launches, which require things and take each other's results, and one get() make one wait") {
  const auto chain = [](const char* device) {
    Context ctx{device};
    auto x = upload(ctx, counting<int>(300));
    ctx.sync();
    cuda_double().calls.clear();
    for (int round = 0; round < 333; round += 1) {
      launch<queued::add_amount>(x, launch<queued::total>(x));
      launch<queued::twice_over>(x);
    }
    const int total = launch<queued::total>(x).get();
    return cat(total, " after ", waits(), " waits");
  };
  const std::string total = chain("cpu");
  CHECK(in_new_process([&] { return chain("cuda"); }) == total.substr(0, total.find(' ')) + " after 1 waits");
}

TEST_CASE("a launch that fails on the card stops there, and later launches run") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          auto x = upload(ctx, Ints{2, 4, -9});
          auto halved = launch<queued::halve_even>(x);
          auto added = launch<queued::add_amount>(x, launch<queued::total>(x));
          auto doubled = launch<queued::twice_over>(x);
          doubled.get();
          const std::string errors = error_of([&] { halved.get(); }) + error_of([&] { added.get(); });
          return cat(errors, '|', cells(x) == Ints{6, 10, -16});
        }) == Mentions{"a cell is odd", "the amount is negative", "|1"});
}

TEST_CASE("a change of layout stays on the card") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          const auto x = counting_matrix<int>(ctx, 70, 90);
          auto y = ctx.alloc<int, m<Col, Row>>(Col(90), Row(70));
          ctx.sync();
          cuda_double().calls.clear();
          ctx.copy(x, y).get();
          const std::ptrdiff_t count = transfers();
          return cat(count, ' ',
                     cells(y) == tabulate<int>(6300, [](Index cell) { return cell % 70 * 90 + cell / 70; }));
        }) == "0 1");
}

TEST_CASE("memory from CUDA or DLPack is used where it lies") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          launch<queued::twice_over>(upload(ctx, Ints(1))).get();
          const std::span<int> memory = allocate_on_card(100);
          std::ranges::fill(memory, 1);
          std::int64_t length = 40;
          const DLTensor tensor{memory.data(), {kDLCUDA, 0}, 1, {kDLInt, 32, 1}, &length, nullptr, 0};
          cuda_double().calls.clear();
          launch<queued::twice_over>(ctx.borrow<int, m<N>>(memory, N(100)));
          launch<queued::twice_over>(from_dlpack<int, m<N>>(ctx, tensor)).get();
          return cat(std::reduce(memory.begin(), memory.end()), ' ', transfers());
        }) == "640 0");
}

TEST_CASE("memory that is not the card's, or is too short, cannot be borrowed") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          Ints own(100);
          const std::span<int> longer(allocate_on_card(100).data(), 101);
          return error_of([&] { ctx.borrow<int, m<N>>(own, N(100)); }) +
                 error_of([&] { ctx.borrow<int, m<N>>(longer, N(101)); });
        }) == Mentions{"CUDA did not allocate that memory", "past the end of CUDA's allocation"});
}

}  // namespace
}  // namespace vcc::test
