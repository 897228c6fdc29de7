#include "drivers/gpu/strided_copy.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "support/embedded_file.hpp"

#ifdef VCC_HAS_COPY_KERNELS
VCC_EMBED_FILE(copy_ptx, "copy_strided.ptx")
VCC_EMBED_FILE(copy_spirv, "copy_strided.spv")
#else
static std::string_view copy_ptx() { return {}; }
static std::string_view copy_spirv() { return {}; }
#endif

namespace vcc::gpu {
namespace {

// As the kernel has them.
constexpr std::size_t kernel_loops = 5;
constexpr std::uint64_t tile_cells = 1024;
constexpr std::uint64_t widest_unit = 8;

constexpr std::uint64_t most_copy_blocks = 1 << 20;

// The same copy in the widest units that all its addresses allow. The loops then begin with the target's fastest.
StridedCopy in_units(StridedCopy copy) {
  std::erase_if(copy.loops, [](const VccCopyLoop& loop) { return loop.extent == 1; });
  std::ranges::sort(copy.loops, {}, &VccCopyLoop::to_stride);
  std::uint64_t run = copy.cell_bytes;
  if (!copy.loops.empty() && copy.loops[0].from_stride == run && copy.loops[0].to_stride == run) {
    run *= copy.loops[0].extent;
    copy.loops.erase(copy.loops.begin());
  }
  std::uint64_t bits = copy.to | copy.from | run | widest_unit;
  for (const VccCopyLoop& loop : copy.loops) bits |= loop.from_stride | loop.to_stride;
  const std::uint64_t unit = copy.cell_bytes = bits & -bits;
  if (run != unit) copy.loops.insert(copy.loops.begin(), {run / unit, unit, unit});
  copy.loops.resize(std::max(copy.loops.size(), kernel_loops), {1, UINT64_MAX, UINT64_MAX});
  // The source's fastest loop, or else its next, makes the tile's other side.
  std::swap(copy.loops[1], *std::ranges::min_element(copy.loops | std::views::drop(1), {}, &VccCopyLoop::from_stride));
  return copy;
}

}  // namespace

CopyKernel::CopyKernel(CommandQueue& commands)
    : code_(commands.load(std::string(commands.copy_kernels()))), kernel_(code_->find("copy_strided")) {}

void CopyKernel::launch(const StridedCopy& copy, std::span<const VccAddress> reachable) const {
  launch_units(in_units(copy), reachable);
}

void CopyKernel::launch_units(StridedCopy copy, std::span<const VccAddress> reachable) const {
  if (copy.loops.size() > kernel_loops) {
    const VccCopyLoop outer = copy.loops.back();
    copy.loops.pop_back();
    for (std::uint64_t trip = 0; trip < outer.extent;
         ++trip, copy.to += outer.to_stride, copy.from += outer.from_stride)
      launch_units(copy, reachable);
    return;
  }
  const VccCopyLoop &across = copy.loops[0], &down = copy.loops[1];
  const bool is_transposed = down.from_stride < across.from_stride;
  const std::uint64_t least_height = is_transposed ? std::bit_ceil(std::min<std::uint64_t>(down.extent, 32)) : 1;
  const std::uint64_t width = std::bit_ceil(std::clamp<std::uint64_t>(across.extent, 2, tile_cells / least_height));
  std::uint64_t tiles = ((across.extent - 1) / width + 1) * ((down.extent - 1) / (tile_cells / width) + 1);
  for (const VccCopyLoop& loop : copy.loops | std::views::drop(2)) tiles *= loop.extent;

  std::vector<std::uint64_t> words{
      copy.to, copy.from, copy.cell_bytes, static_cast<std::uint64_t>(std::countr_zero(width)), is_transposed, tiles};
  for (const VccCopyLoop& loop : copy.loops) words.insert(words.end(), {loop.extent, loop.from_stride, loop.to_stride});
  kernel_->launch({{static_cast<std::uint32_t>(std::min(tiles, most_copy_blocks)), 1, 1},
                   {std::min(kernel_->most_threads(), 256U), 1, 1}},
                  words, reachable);
}

std::string_view copy_kernels_for_cuda() { return copy_ptx(); }
std::string_view copy_kernels_for_opencl() { return copy_spirv(); }

}  // namespace vcc::gpu
