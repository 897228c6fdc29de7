#include "drivers/gpu/geometry.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "edf/gpu_abi.hpp"

namespace vcc::gpu {
namespace {

using edf::GpuBias;
using edf::GpuForm;
using edf::GpuKernel;
using Count = std::uint64_t;

// About what a large GPU holds at once: an H100 has 132 processors of 2,048 threads.
constexpr Count resident_threads = 256 << 10;
constexpr Count processors = 132;
constexpr Count most_frame_bytes = 512 << 20;
constexpr Count most_partial_words = 32 << 10;
// CUDA's limits. OpenCL may count threads in 32 bits.
constexpr std::array<Count, 3> most_blocks{1 << 22, 65535, 65535};
constexpr Count deepest_block = 64;

Count divide_up(Count amount, Count by) { return (amount - 1) / by + 1; }

// The power of two that covers `count`, if that is no more than `limit`.
Count covering(Count count, Count limit) { return std::bit_ceil(std::min(count, limit)); }

// Before it is cut to the limits.
struct UncutGrid {
  std::array<Count, 3> blocks;
  std::array<Count, 3> threads;
};

class Chooser {
 public:
  Chooser(const edf::GpuRegion& region, std::span<const std::uint64_t> words, GpuBias bias, bool has_warps)
      : region_(region),
        bias_(bias),
        has_warps_(has_warps),
        counts_{words[edf::Counts + 2], words[edf::Counts + 1], words[edf::Counts]},
        inner_(static_cast<Count>(std::max<std::int64_t>(
            region.inner_word < 0 ? region.inner_count
                                  : static_cast<std::int64_t>(words[static_cast<std::size_t>(region.inner_word)]),
            1))) {}

  Geometry choose() const {
    const std::size_t position = choose_kernel();
    const GpuKernel& kernel = region_.kernels[position];
    const auto [blocks, threads] = grid_for(kernel);
    const Count block_frames = threads[0] * threads[1] * threads[2] * kernel.frame_bytes;
    Count room = block_frames != 0 ? std::max<Count>(most_frame_bytes / block_frames, 1) : UINT64_MAX;
    Grid grid;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      grid.blocks[axis] = static_cast<std::uint32_t>(std::min({blocks[axis], most_blocks[axis], room}));
      room /= grid.blocks[axis];
      grid.threads[axis] = static_cast<std::uint32_t>(threads[axis]);
    }
    const Count in_block = kernel.form == GpuForm::Teams ? grid.threads[1] : kernel.merges_block ? 1 : grid.threads[0];
    return {position, grid, region_.total_words != 0 ? grid.blocks[0] * in_block : 0,
            block_frames * grid.blocks[0] * grid.blocks[1] * grid.blocks[2]};
  }

 private:
  Count biased(Count narrow, Count usual, Count wide) const {
    return bias_ == GpuBias::Narrow ? narrow : bias_ == GpuBias::Wide ? wide : usual;
  }

  // Saturates, far above what any choice turns on.
  Count iterations() const {
    Count product = 1;
    for (const Count count : counts_) product *= std::min<Count>(count, 1 << 20);
    return product;
  }

  UncutGrid grid_for(const GpuKernel& kernel) const {
    if (kernel.form == GpuForm::Teams) return teams(kernel);
    if (kernel.form == GpuForm::Threads) return threads(kernel);
    return {{divide_up(counts_[0], edf::tile_side * kernel.columns),
             divide_up(counts_[1], edf::tile_side * kernel.rows), counts_[2]},
            {edf::tile_side, edf::tile_side, 1}};
  }

  bool suits(const GpuKernel& kernel) const {
    if (kernel.form == GpuForm::Teams) return kernel.most_threads >= edf::warp_size && inner_ > 8;
    if (kernel.is_spread &&
        (kernel.frame_bytes != 0 || !std::ranges::equal(grid_for(kernel).blocks, most_blocks, std::less_equal())))
      return false;
    return kernel.form == GpuForm::Threads || (kernel.most_threads >= edf::tile_side * edf::tile_side &&
                                               std::min(counts_[0], counts_[1]) >= edf::tile_side);
  }

  // Tiles come largest first.
  bool is_too_coarse(const GpuKernel& kernel) const {
    const auto [columns, rows, planes] = grid_for(kernel).blocks;
    return kernel.form == GpuForm::Tiles && columns * rows * planes < biased(16 * processors, processors, 1);
  }

  std::size_t choose_kernel() const {
    std::optional<std::size_t> chosen;
    for (std::size_t position = 0; position < region_.kernels.size(); ++position) {
      const GpuKernel& kernel = region_.kernels[position];
      if (!suits(kernel)) continue;
      if (chosen && region_.kernels[*chosen].form != kernel.form)
        return bias_ == GpuBias::OtherForm ? position : *chosen;
      if (!chosen || is_too_coarse(region_.kernels[*chosen])) chosen = position;
    }
    // Teams can do any launch, if not well.
    return chosen.value_or(std::ranges::find(region_.kernels, false, &GpuKernel::is_spread) - region_.kernels.begin());
  }

  // A team is small enough for each thread to have a few vectors of work, unless that would leave the GPU idle.
  UncutGrid teams(const GpuKernel& kernel) const {
    Count size = covering(divide_up(inner_, biased(64, 16, 4)), 256);
    while (size * iterations() < resident_threads / 2 && 4 * size < inner_) size *= 2;
    size = std::min<Count>(std::max<Count>(size, edf::warp_size), kernel.most_threads);
    const Count in_block = has_warps_ && size == edf::warp_size
                               ? std::min<Count>(edf::most_teams_in_block, kernel.most_threads / size)
                               : 1;
    Count blocks = divide_up(counts_[0], in_block);
    if (region_.total_words != 0) blocks = std::min(blocks, divide_up(most_partials(4096), in_block));
    return {{blocks, counts_[1], counts_[2]}, {size, in_block, 1}};
  }

  Count most_partials(Count wanted) const {
    return std::clamp<Count>(most_partial_words / region_.total_words, 1, wanted);
  }

  UncutGrid threads(const GpuKernel& kernel) const {
    const Count groups = divide_up(counts_[0], kernel.columns);
    Count size = std::min<Count>(biased(128, 256, 256), kernel.most_threads);
    if (region_.total_words != 0 && !kernel.merges_block) {
      size = std::min(size, std::bit_floor(most_partials(1024)));
      return {{std::min(divide_up(groups, size), most_partials(1024) / size), 1, 1}, {size, 1, 1}};
    }
    if (region_.total_words != 0)
      return {{std::min(divide_up(groups, size), biased(1024, 1024, 256)), 1, 1}, {size, 1, 1}};

    // Few iterations go to small blocks, so that every processor gets some.
    while (size > edf::warp_size && size * kernel.rows * kernel.columns * processors > iterations()) size /= 2;
    std::array<Count, 3> block{};
    const Count bands = divide_up(counts_[1], kernel.rows);
    const Count rows = covering(bands, biased(4, 4, 1));
    block[0] = covering(groups, std::max(size / rows, std::min<Count>(size, edf::warp_size)));
    block[1] = covering(bands, size / block[0]);
    block[2] = covering(counts_[2], std::min(size / block[0] / block[1], deepest_block));
    std::array<Count, 3> blocks{divide_up(groups, block[0]), divide_up(bands, block[1]),
                                divide_up(counts_[2], block[2])};
    if (kernel.has_tables) {
      Count left = biased(2, 4, 8) * processors;
      for (Count& count : blocks) left /= count = std::min(count, left);
    }
    return {blocks, block};
  }

  const edf::GpuRegion& region_;
  GpuBias bias_;
  bool has_warps_;
  std::array<Count, 3> counts_;  // the last index first
  Count inner_;
};

}  // namespace

Geometry choose_geometry(const edf::GpuRegion& region, std::span<const std::uint64_t> words, GpuBias bias,
                         bool has_warps) {
  return Chooser(region, words, bias, has_warps).choose();
}

Grid merging_grid(std::uint64_t partials, std::uint32_t most_threads) {
  const Count size = std::max<Count>(covering(divide_up(partials, 4), edf::most_merging_threads), edf::warp_size);
  return {{1, 1, 1}, {std::min(static_cast<std::uint32_t>(size), std::bit_floor(most_threads)), 1, 1}};
}

}  // namespace vcc::gpu
