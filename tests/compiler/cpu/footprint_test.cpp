// Compiled code touches no more memory than the original body would, give or take a bounded amount.
#include <sstream>
#include <string>

#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

void check_runs(const std::string& source) {
  const Project project;
  write_program(project, source);
  const Outcome outcome = project.run("VCC_FALLBACK=error vcc run . --device native");
  CHECK_MESSAGE(outcome.status == 0, outcome.all());
}

TEST_CASE("no lane loads or stores past either end of a page") {
  // The native device shares the host's memory, so the kernel can be given the address of a page between two holes.
  check_runs(R"(
#include <sys/mman.h>
#include <unistd.h>
[[device]] Index touch(Index address, Index n) {
  int* const x = reinterpret_cast<int*>(address);
  parallel_for(n, [&](Index i) { x[i] = 1; });
  parallel_for(n + 99, [&](Index i) { if (i < n) x[n - 1 - i] += 1; });
  parallel_for(n + 99, [&](Index i) { if (i >= 33 && (i - 33) * (i - 33) < n * n) x[i - 33] += 1; });
  return reduce_sum((n + 1) / 2, [&](Index i) { return x[2 * i]; }) +
         reduce_sum(n, [&](Index i) { return x[std::max<Index>(i - 1, 0)] + x[std::min(i + 1, n - 1)]; });
}
int main() {
  const Index page = getpagesize();
  char* const first = static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + page;
  if (mprotect(first, page, PROT_READ | PROT_WRITE) != 0) return 2;
  Context ctx;
  for (Index n = 0; n < 300; ++n)
    for (const char* start : {first, first + page - 4 * n})
      if (launch<touch>(reinterpret_cast<Index>(start), n).get() != 3 * ((n + 1) / 2) + 6 * n) return 1;
})");
}

TEST_CASE("interleaved and transposed loads stop at the last cell that an iteration reads") {
  check_runs(R"(
#include <sys/mman.h>
#include <unistd.h>
using Byte = std::uint8_t;
[[device]] void pick(Index address, View<Byte, m<N>> thirds, View<Byte, m<Row, Col>> turned) {
  const Byte* const end = reinterpret_cast<const Byte*>(address);
  const Index n = thirds.extent(N), rows = turned.extent(Row);
  parallel_for(n, [&](Index i) { thirds(i) = end[3 * (i - n) + 2]; });
  parallel_for(rows, turned.extent(Col), [&](Index r, Index c) { turned(r, c) = end[(c - 64) * rows + r]; });
}
int main() {
  const Index page = getpagesize();
  Byte* const first = static_cast<Byte*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mprotect(first, page, PROT_READ | PROT_WRITE) != 0) return 2;
  std::fill_n(first, page, 7);
  Context ctx;
  for (Index n = 1; n <= 64; ++n) {
    auto thirds = ctx.alloc<Byte, m<N>>(N(4 * n));
    auto turned = ctx.alloc<Byte, m<Row, Col>>(Row(n), Col(64));
    launch<pick>(reinterpret_cast<Index>(first + page), thirds, turned);
    if (thirds.to_host().get().to_vector() != std::vector<Byte>(4 * n, 7)) return 1;
    if (turned.to_host().get().to_vector() != std::vector<Byte>(64 * n, 7)) return 1;
  }
})");
}

TEST_CASE("a small local array does not overflow a small stack") {
  check_runs(R"(
#include <pthread.h>
using Byte = std::uint8_t;
[[device]] void mix(View<const Byte, m<Row, K>> a, View<const Byte, m<K, Col>> b, View<Byte, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    Byte sums[4000], sum = 0;
    for (Index k = 0; k < a.extent(K); ++k) sums[k] = sum += a(i, k) ^ b(k, j);
    c(i, j) = sums[a(i, 0)];
  });
}
int main() {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 20);
  pthread_setattr_default_np(&small);
  Context ctx;
  auto a = HostTensor<Byte, m<Row, K>>::from_vector(std::vector<Byte>(64 * 50, 2), Row(64), K(50)).to_hbm(ctx);
  auto b = HostTensor<Byte, m<K, Col>>::from_vector(std::vector<Byte>(50 * 512, 1), K(50), Col(512)).to_hbm(ctx);
  auto c = ctx.alloc<Byte, m<Row, Col>>(Row(64), Col(512));
  launch<mix>(a, b, c);
  return c.to_host().get().to_vector() == std::vector<Byte>(64 * 512, 9) ? 0 : 1;
})");
}

#ifdef __x86_64__
// The loop that probes a large frame overwrites r11, which is free only until the function's own code starts.
TEST_CASE("a large frame is made before any other code runs") {
  const Project project;
  write_program(project, R"(
[[device]] Index pick(Index n, Index which) {
  if (n <= 0) return 0;
  Index squares[8000];
  for (Index i = 0; i < n; ++i) squares[i] = i * i;
  return squares[which];
})");
  project.must("vcc build .");
  std::istringstream listing(project.must("vcc inspect --asm vcc-out").out);
  int probes = 0;
  bool has_branched = false;
  for (std::string line; std::getline(listing, line);) {
    has_branched = !line.ends_with(':') && (has_branched || line.find(":\tj") != std::string::npos);
    if (!line.ends_with("%rsp, %r11")) continue;
    ++probes;
    CHECK(!has_branched);
  }
  CHECK(probes >= 3);
}
#endif

TEST_CASE("a long loop over small tensors needs little memory") {
  check_runs(R"(
#include <fstream>
#include <string>
[[device]] void filter(View<const int, m<Row, K>> w, View<const int, m<N>> x, View<int, m<Row, Col>> y, Index taps) {
  parallel_for(y.extent(Row), y.extent(Col), [&](Index i, Index j) {
    y(i, j) = reduce_sum(taps, [&](Index k) { return w(i, k & 3) * x(j + (k & 63)); });
  });
}
long peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  long peak = -1;
  for (std::string word; status >> word;)
    if (word == "VmHWM:") status >> peak;
  return peak;
}
int main() {
  Context ctx;
  auto w = HostTensor<int, m<Row, K>>::from_vector(std::vector<int>(8 * 4, 1), Row(8), K(4)).to_hbm(ctx);
  auto x = HostTensor<int, m<N>>::from_vector(std::vector<int>(128, 1), N(128)).to_hbm(ctx);
  auto y = ctx.alloc<int, m<Row, Col>>(Row(8), Col(64));
  launch<filter>(w, x, y, 4'000'000);
  if (y.to_host().get().to_vector() != std::vector<int>(8 * 64, 4'000'000)) return 1;
  return peak_kilobytes() < 100'000 ? 0 : 2;
})");
}

}  // namespace
}  // namespace vcc::test
