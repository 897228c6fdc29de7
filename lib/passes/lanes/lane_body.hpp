// A region's body, made ready to run in lanes along one of its axes. A row has up to three zones:
//
//   | scalar | masked |          interior          | masked | scalar |
//
// The interior has no clamps, bounds tests or masks. The masked zones keep the tests, and also take what does not fill
// the interior's vectors. The scalar zones keep the clamps too, which would need gathers in lanes.
#pragma once

#include <optional>

#include "passes/lanes/private_memory.hpp"
#include "passes/lanes/profile.hpp"
#include "passes/lanes/split_indices.hpp"
#include "passes/optimizer.hpp"
#include "passes/region.hpp"

namespace vcc::lanes {

// In cells. A larger block of a transpose would be more code, and no faster.
inline constexpr unsigned transposed_side = 16;

struct LaneBody {
  unsigned axis = 0;
  unsigned lanes = 0;
  // Set if neighbours along it share loads: in a loop, which calls for a register tile, or else as a stencil or
  // a transpose.
  std::optional<unsigned> row_axis;
  // Set if what is strided along `axis` is consecutive along this one, as in a transpose.
  std::optional<unsigned> crossing_axis;
  Profile profile;

  SplitBody scalar;
  llvm::Function* unprepared_interior = nullptr;
  llvm::Function* interior = nullptr;  // this and the next two are prepared for lanes
  llvm::Function* masked = nullptr;    // null where scalar code is faster
  llvm::Function* merge = nullptr;
  llvm::SmallVector<Field> fields;  // of a reduction's value

  // The interior for several rows at a time, and the range of those rows. A stencil's is simplified for the middle
  // rows, and a transpose's has its strided loads marked.
  llvm::Function* together = nullptr;
  llvm::Function* together_range = nullptr;
  unsigned transposed_rows = 0;

  // As assume_interior gives them; null means the whole row.
  llvm::Function* masked_range = nullptr;
  llvm::Function* interior_range = nullptr;

  // `partial_step` is the bytes from one part's `partial` pointer to the next.
  Grid grid(unsigned parts, unsigned rows = 1, std::int64_t partial_step = 0) const;

  // What is slow in it, for `vcc inspect`.
  std::vector<std::string> remarks() const;
};

// How many indices along `axis` run at a stretch, if that is known.
std::optional<std::uint64_t> run_length(const passes::Region& region, const SplitBody& body, unsigned axis);

// Sets `obstacle` if it gives nothing.
std::optional<LaneBody> make_lane_body(const passes::Region& region, const SplitBody& body, unsigned axis,
                                       bool may_tile, const Hardware& hardware, passes::Optimizer& optimizer,
                                       std::string& obstacle);

}  // namespace vcc::lanes
