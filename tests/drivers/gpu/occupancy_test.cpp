// How large launches would fill an H100, by the interpreter's counts for a few of their blocks. Nothing is timed.
#include <sys/mman.h>

#include <algorithm>
#include <set>

#include "../tools/bench/gpu/workloads.hpp"
#include "drivers/gpu/cuda_double.hpp"
#include "drivers/gpu/shapes.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

constexpr ptx::Word least_warps = 8;
constexpr double least_use = 0.9;

struct Figures {
  ptx::Word warps = 0;  // on each multiprocessor, in the kernel that moves the most
  double use = 0;       // of the bytes that all the kernels move
  double bytes = 0;     // that they use
};

Figures figures_of(const std::string& title, const std::function<void()>& work) {
  CudaDouble& card = cuda_double();
  card.is_watched = true;
  card.most_blocks = 2;
  card.launches.clear();
  work();
  CHECK(card.broken_rules == std::vector<std::string>());
  Figures figures;
  double moved = 0, most = -1;
  for (const CudaDouble::Launch& launch : card.launches) {
    const auto blocks = static_cast<double>(launch.grid.block_count());
    const double scale = blocks / std::min(blocks, static_cast<double>(card.most_blocks));
    const double own = scale * static_cast<double>(launch.traffic.bytes_moved);
    moved += own;
    figures.bytes += scale * static_cast<double>(launch.traffic.bytes_used);
    if (own > most) figures.warps = launch.resident_warps;
    most = std::max(most, own);
  }
  figures.use = figures.bytes / moved;
  MESSAGE(cat(title, ": ", figures.warps, " warps, ", static_cast<int>(100 * figures.use), "% of each transaction, ",
              static_cast<long>(figures.bytes / 1e6), " MB"));
  return figures;
}

Figures figures_of(const bench::Case& row) {
  std::vector<std::shared_ptr<void>> memory;
  std::vector<void*> zeros;
  for (const bench::Operand& operand : row.call.operands) {
    const std::size_t bytes = static_cast<std::size_t>(operand.cells(row.sizes)) * operand.cell_size;
    zeros.push_back(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    memory.emplace_back(zeros.back(), [bytes](void* cells) { munmap(cells, bytes); });
  }
  return figures_of(cat(row.name, ' ', bench::gpu::size_label(row.sizes)), [&] {
    Context ctx;
    row.call.bind(ctx, row.sizes, zeros.data())();
  });
}

template <class T, class... Axes>
auto matrix(Context& ctx, View<T, Mapping<Axes...>>*, Index rows, Index columns) {
  return ctx.alloc<std::remove_const_t<T>, Mapping<Axes...>>(
      Axes{}(std::is_same_v<const Axes, decltype(Row)> ? rows : columns)...);
}

// It checks that the card is full. The bytes are then counted in units of the arguments' own.
template <auto Kernel>
Figures full(const std::string& name, Index rows, Index columns) {
  return [&]<class From, class To>(void (*)(From, To)) {
    Context ctx;
    auto x = matrix(ctx, static_cast<From*>(nullptr), rows, columns);
    auto y = matrix(ctx, static_cast<To*>(nullptr), rows, columns);
    const Figures figures = figures_of(name, [&] { launch<Kernel>(x, y).get(); });
    CAPTURE(name);
    CHECK(figures.warps >= least_warps);
    return figures;
  }(Kernel);
}

TEST_CASE("the benchmark's cases fill the card, and those that stream use what they move") {
  const std::set<std::string> streaming{"triad", "dot",       "black_scholes", "softmax",    "histogram",
                                        "gemv",  "transpose", "layer_norm",    "column_sums"};
  for (const bench::gpu::Workload& workload : bench::gpu::workloads()) {
    CAPTURE(workload.row.name);
    const Figures figures = figures_of(workload.row);
    CHECK(figures.warps >= least_warps);
    if (streaming.contains(workload.row.name)) CHECK(figures.use >= least_use);
  }
}

TEST_CASE("a few long reductions") {
  CHECK(full<shapes::column_sums>("column_sums", 4 << 20, 16).use >= least_use);
  CHECK(full<shapes::row_sums>("row_sums", 4, 16 << 20).use >= least_use);
  CHECK(full<shapes::channel_peaks>("channel_peaks", 4 << 20, 8).use >= least_use);
  CHECK(full<shapes::row_variances>("row_variances", 3, 8 << 20).use >= least_use);
}

TEST_CASE("transposes") {
  CHECK(full<shapes::scaled_transpose>("scaled_transpose", 4096, 2048).use >= least_use);
  CHECK(full<shapes::flat_transpose>("flat_transpose", 4096, 2048).use >= least_use);
  CHECK(full<shapes::add_transposed>("add_transposed", 4096, 2048).use >= least_use);
}

TEST_CASE("narrow cells and structs") {
  CHECK(full<shapes::premultiply>("premultiply", 2048, 4096).use >= least_use);
  CHECK(full<shapes::louder>("louder", 2048, 4096).use >= least_use);
  CHECK(full<shapes::squared_lengths>("squared_lengths", 2048, 4096).use >= least_use);
}

TEST_CASE("a row is read once") {
  constexpr double in_and_out = 2.0 * 8192 * 1024 * 4;
  CHECK(full<shapes::rms_norm>("rms_norm", 8192, 1024).bytes < 1.1 * in_and_out);
  CHECK(full<shapes::log_softmax>("log_softmax", 8192, 1024).bytes < 1.1 * in_and_out);
  CHECK(full<shapes::above_least>("above_least", 8192, 1024).bytes < 1.1 * in_and_out);
}

TEST_CASE("a contraction reads a sixteenth, or less, of what its steps name") {
  constexpr double named = 2.0 * 1024 * 1024 * 1024 * 4;
  CHECK(full<shapes::gram>("gram", 1024, 1024).bytes < named / 16);
  CHECK(full<shapes::square_by_rows>("square_by_rows", 1024, 1024).bytes < named / 16);
  CHECK(full<shapes::two_hops>("two_hops", 1024, 1024).bytes < named / 16);
}

}  // namespace
}  // namespace vcc::test
