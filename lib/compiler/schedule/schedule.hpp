// How one loop runs, as a value. Planning makes schedules, emitters obey them, and artifacts store them as text:
//
//   tile threads lanes=8 interleave=2 rows=6 least-rows=12 | serial inner(lanes lanes=8 interleave=4)
//
// The form comes first. Each setting that follows is a member below, and one that is left out has its default. Axes are
// numbered 0 to 2 as in ir/region.hpp, so the last index of a loop of any rank is axis 2. This file needs no LLVM.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::compiler {

enum class Form {
  // Of a region on a CPU or an NPU.
  Serial,     // one iteration after another; the regions inside it have schedules of their own
  Lanes,      // an iteration in each lane of a vector
  Tile,       // and several rows together, down a panel of columns, which share what their loops load
  Stencil,    // and several rows together, which share their neighbours' cells
  Transpose,  // and several rows together, whose strided loads become one block that is transposed in registers

  // Of a top-level region there, whose loops add up one sum. Small launches take the schedule `otherwise`.
  Product,  // both operands are packed, and multiplied as matrices
  Sweep,    // the loop of the sum goes outside, and blocks of its trips become tasks

  // Of a region on a GPU.
  GpuThreads,    // a thread for each iteration
  GpuTeams,      // a warp or a block for each iteration
  GpuTile,       // a square of iterations for each thread
  GpuTranspose,  // a square for each block, which turns the cells of its columns round in shared memory
  GpuProduct,    // both operands are packed, and multiplied in tiles. Small launches take the schedule `otherwise`.
  InTeam,        // of a region inside GpuTeams: across that team

  // These say what became of a loop that was given no choice.
  InLane,
  InThread,
  Collapsed,  // into the region around it
  Ordered,    // a parallel loop that has to run in order
  Plain,      // a loop that the source did not call parallel
  OnHost
};

struct Schedule {
  using PerAxis = std::array<std::int64_t, 3>;

  Form form = Form::Serial;

  // Tasks, for a top-level region.
  bool threads = false;
  unsigned tasks = 256;          // at most
  unsigned task_work = 150'000;  // in scalar operations: a few microseconds of vector code
  PerAxis granule{1, 1, 1};      // tasks begin at multiples of these
  unsigned tables = 0;           // at most so many tensors get a private table for their atomics,
  unsigned table_cells = 0;      // of so many cells

  // Loops.
  PerAxis block{};            // the sides of the blocks in which the indices are walked, or 0
  PerAxis strip{};            // strip-mining, which makes a tiled layout's addresses linear: the lengths, or 0
  bool whole_strips = false;  // a whole strip gets code of its own, with no edges
  unsigned unroll = 1;
  unsigned jam = 1;  // so many iterations share the loop of the one reduction inside them

  // Vectors.
  unsigned axis = 2;
  unsigned lanes = 1;
  unsigned interleave = 1;    // vectors in each step
  bool masked_edges = false;  // otherwise what does not fill a step is scalar
  unsigned skip = 24;         // see WidenOptions
  unsigned speculate = 6;
  bool converge = false;  // lanes that agree on a key go ahead together: see widen/converge.hpp
  unsigned square = 0;    // so many rows along `row_axis` share each vector

  // Rows that run together.
  unsigned row_axis = 1;
  unsigned rows = 1;
  unsigned unrolled = 0;      // a stencil's loops are unrolled, to at most so many instructions
  unsigned least_rows = 0;    // with fewer, `otherwise` runs
  unsigned narrow_block = 0;  // the side of the blocks in which a transpose walks rows too short for a step

  // Memory. Each of these is off at 0.
  unsigned align = 0;     // in a row of at least so many cells, the steady state starts at an aligned store
  unsigned stream = 0;    // an output of at least so many bytes bypasses the cache
  unsigned prefetch = 0;  // bytes ahead
  unsigned transposed_prefetch = 0;
  unsigned keep = 0;  // bytes of strided loads that each lane keeps from an outer loop's first pass
  unsigned pack = 0;  // the largest buffer for the loads that the rows of a tile or a product share, in bytes
  unsigned pack_interleave = 1;  // vectors that are packed together

  // Products and sweeps. A sweep's rows are the trips of its sum.
  unsigned task_rows = 128;
  unsigned steps = 256;  // of a product's sum, taken for all the rows of a task before the next
  unsigned dot = 1;      // steps that share a lane
  unsigned chunk = 0;    // bytes of a product's row operands that are packed at a time, or of a row of a sweep's task
  unsigned least_columns = 0;  // with fewer of either, `otherwise` runs
  unsigned least_steps = 0;

  // Fusion.
  unsigned fuse = 0;    // so many regions before this one run inside its tasks
  unsigned window = 0;  // the bytes of their rows that a task works on at a time

  // GPUs.
  unsigned cells = 1;            // that a thread takes at a time: along `axis`, or on each side of a tile
  bool vectors = false;          // consecutive cells among those are loaded and stored as one
  bool spread = false;           // the grid has a place for every iteration, so no thread loops over it
  unsigned block_threads = 256;  // at most
  bool merge_in_block = false;   // a reduction has one partial result for each block, and not for each thread
  bool split = false;            // with few iterations, the long regions inside are cut into pieces, for more blocks
  bool keep_rows = false;        // a team's threads keep in registers what several of its regions walk
  unsigned depth = 16;           // trips of a tile's loop that are staged at a time
  unsigned resident_blocks = 1;  // that must fit on one processor

  // Only for reports.
  bool heavy = false;  // a serial loop has much work in each iteration, and none of it in lanes

  // Plain loops.
  bool vectorized = false;    // by LLVM
  bool copies_cells = false;  // between the host and the device

  std::vector<Schedule> inner = {};      // one for each region directly inside
  std::vector<Schedule> jammed = {};     // one, for the reduction that `jam` makes
  std::vector<Schedule> otherwise = {};  // at most one, for the launches that this does not suit

  bool operator==(const Schedule&) const = default;

  bool is_in_lanes() const;
  bool takes_sum_apart() const { return form == Form::Product || form == Form::Sweep; }
  unsigned width() const { return lanes * interleave; }
};

// The schedule itself, its `otherwise`, and so on.
std::vector<const Schedule*> alternatives(const Schedule& schedule);

std::string_view name_of(Form form);
std::string to_text(const Schedule& schedule);

// Throws vcc::Error for an unknown word, a setting that its form lacks, or a number out of range.
Schedule parse_schedule(std::string_view text);

}  // namespace vcc::compiler
