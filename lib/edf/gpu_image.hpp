// The code of a `cuda` or `opencl` image: control code for the host, kernels for the device, and how to launch them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::edf {

// What one iteration of a region gets: a thread, a warp or block, or a share of a register tile.
enum class GpuForm { Threads, Teams, Tiles };

// A tile's block has this many threads along each side.
inline constexpr std::uint32_t tile_side = 16;
inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t most_teams_in_block = 4;
inline constexpr std::uint32_t most_merging_threads = 256;

struct GpuKernel {
  std::string name;
  GpuForm form = GpuForm::Threads;
  std::uint32_t rows = 1;  // that a thread takes at a time
  std::uint32_t columns = 1;
  std::uint32_t most_threads = 256;  // in a block
  bool merges_block = false;         // in a reduction on Threads: one partial result for a block, not for each thread
  // Its grid has to have a place for every iteration. The others loop over the grid, which costs them registers.
  bool is_spread = false;
  bool has_tables = false;        // each block has private tables to merge, so there should be few
  std::uint64_t frame_bytes = 0;  // of device memory that each thread needs for its locals
};

// At least one of its kernels is not spread, and so can do any launch.
struct GpuRegion {
  std::vector<GpuKernel> kernels;  // each does all of it. The first that suits is the default.
  std::uint32_t words = 0;
  std::uint32_t total_words = 0;  // of a reduction's result, or 0
  bool can_fail = false;
  // The length of the loops inside it: a word's value, unless that is -1, and then a constant or a guess.
  std::int32_t inner_word = -1;
  std::int64_t inner_count = 0;
  std::string merge = {};  // the kernel that merges its partial results, if there is one
};

// How a variant departs from the driver's choice of kernel and block.
enum class GpuBias { None, Narrow, Wide, OtherForm };

struct GpuEntry {
  std::string control;  // a symbol of the control code
  GpuBias bias = GpuBias::None;
  std::vector<std::size_t> late_slots = {};  // the arguments that it can take as cells
};

struct GpuImage {
  std::map<std::string, GpuEntry> entries;  // by a variant's symbol
  std::vector<GpuRegion> regions;
  std::vector<std::uint64_t> relocations;  // where `constants` holds an offset into itself, to be made an address
  std::string constants;
  std::string control;          // a shared object
  std::string kernels;          // PTX, SPIR-V, or what a driver has assembled from those
  bool has_added_words = true;  // version 1's kernels lack them

  std::uint64_t row_words(const GpuRegion& region) const;
};

std::string encode(const GpuImage& image);

// Throws vcc::Error.
GpuImage decode_gpu_image(std::string_view code);

}  // namespace vcc::edf
