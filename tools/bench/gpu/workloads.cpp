#include "workloads.hpp"

#include <algorithm>
#include <optional>

#include "support/text.hpp"

namespace bench::gpu {
namespace {

constexpr int triad_cells = 1 << 26;

Workload resized(const std::string& kernel, const Sizes& sizes, const std::optional<Sizes>& odd_sizes = {}) {
  for (const Group group : {Group::Speed, Group::More}) {
    const auto found = std::ranges::find(cases(group), kernel, &Case::kernel);
    if (found != cases(group).end())
      return {group, {kernel, sizes, odd_sizes.value_or(found->odd_sizes), found->call, found->wrong_share}};
  }
  throw vcc::Error(vcc::cat("the benchmark has no kernel '", kernel, '\''));
}

}  // namespace

// A kernel that is bound by memory moves 250 MB or more, which is five times an H100's L2 cache.
const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      resized("triad", {.n = triad_cells}),
      resized("dot", {.n = 1 << 26}),
      resized("mandelbrot", {.i = 4096, .j = 6144}),
      resized("black_scholes", {.n = 1 << 25}),
      resized("softmax", {.i = 16384, .j = 2048}),
      resized("heat_step", {.i = 256, .j = 256, .k = 512}),
      resized("box_blur", {.i = 8192, .j = 16384}),
      resized("histogram", {.n = 1 << 28, .j = 256}),
      resized("gemv", {.i = 8192, .k = 8192}),
      // Rows that allow 16-byte accesses, in tiles that are not whole.
      resized("matmul", {.i = 4096, .j = 4096, .k = 4096}, Sizes{.i = 131, .j = 260, .k = 76}),
      resized("matmul", {.i = 1024, .j = 1024, .k = 1024}),
      resized("matmul", {.i = 250, .j = 1000, .k = 777}, Sizes{.i = 3, .j = 5, .k = 601}),
      resized("transpose", {.i = 6000, .j = 8000}),
      resized("layer_norm", {.i = 49152, .j = 768}),
      resized("matmul_transposed", {.i = 2048, .j = 2048, .k = 2048}),
      resized("column_sums", {.i = 16384, .j = 4096}),
      resized("n_body", {.n = 1 << 16}),
  };
  return all;
}

const Case& copy_probe() {
  static const Case copy{probes().copy_memory.name, {.n = triad_cells / 2 * 3}, {}, probes().copy_memory.call};
  return copy;
}

std::string size_label(const Sizes& sizes) {
  std::vector<std::string> parts;
  for (const int size : {sizes.n, sizes.i, sizes.j, sizes.k})
    if (size != 0) parts.push_back(std::to_string(size));
  return vcc::join(parts, "x");
}

}  // namespace bench::gpu
