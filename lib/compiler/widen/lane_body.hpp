// A region's body, made ready to run in lanes along one of its axes. A row has a prologue, a steady state and an
// epilogue:
//
//   | scalar | masked |          steady state          | masked | scalar |
//
// The steady state has no clamps, bounds tests or masks. The masked edges keep the tests, and also take what does not
// fill the steady state's vectors. The scalar edges keep the clamps too, which would need gathers in lanes.
#pragma once

#include <optional>

#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/transform/pack.hpp"
#include "compiler/transform/strip_mine_indices.hpp"
#include "compiler/widen/private_memory.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

// It writes new functions, and changes none. Each step throws Illegal if the body does not allow it.
class LaneBody {
 public:
  LaneBody(const Region& region, const StripMinedBody& scalar, unsigned axis, const edf::Machine& machine,
           Optimizer& optimizer);

  // This step comes first, and may be taken again with another count. It obeys `converges` and `square`.
  void prepare_steady_state(unsigned lane_count);

  void prepare_merge();
  void prepare_masked_edges();

  // Whether several rows along `other_axis` have their steady state in the same place, and so can run together.
  bool can_run_together(unsigned other_axis) const;

  // For rows that run together, as `row_axis` says. A stencil's loops are first unrolled, if `most_unrolled` is not 0.
  void prepare_stencil(unsigned most_unrolled);
  void prepare_transpose(unsigned rows);
  void prepare_packing(unsigned interleave);

  // `partial_step` is the bytes from one part's `partial` pointer to the next.
  Grid grid(unsigned interleave, unsigned rows = 1, std::int64_t partial_step = 0) const;

  // The accesses to tensors that are strided along the lanes, and consecutive along `other_axis`.
  llvm::SmallVector<llvm::Instruction*> crossing_accesses(llvm::Function& prepared, unsigned other_axis) const;

  // In one of the prepared functions, the stores that write each vector of the row once; and those of them that may
  // bypass the cache.
  llvm::SmallVector<llvm::StoreInst*> row_stores(llvm::Function& prepared) const;
  llvm::SmallVector<llvm::StoreInst*> streamable_stores(llvm::Function& prepared) const;

  bool has_edges() const { return masked_range != nullptr || steady_range != nullptr; }

  unsigned axis;
  unsigned lanes = 0;
  std::optional<unsigned> row_axis;
  bool converges = false;  // see converge.hpp
  unsigned square = 0;     // the rows along `row_axis` that share a vector, or 0. Such a body has no edges.
  const edf::Machine* machine;
  StripMinedBody scalar;
  llvm::Function* unclamped = nullptr;
  llvm::Function* unprepared_together = nullptr;
  llvm::SmallVector<Field> fields;  // of a reduction's value

  // These are prepared for lanes, or null.
  llvm::Function* steady = nullptr;
  llvm::Function* masked = nullptr;
  llvm::Function* merge = nullptr;
  llvm::Function* together = nullptr;  // a stencil's is simplified for the middle rows; a transpose's has marked loads
  std::optional<Packing> packing;

  // As assume_steady_state gives them; null means everywhere.
  llvm::Function* masked_range = nullptr;
  llvm::Function* steady_range = nullptr;
  llvm::Function* together_range = nullptr;  // along the rows

 private:
  void shorten(llvm::Function& prepared) const;
  llvm::Function* prepared(llvm::Function& original, llvm::ArrayRef<unsigned> reduced_pointers) const;

  Region region_;
  Optimizer* optimizer_;
  llvm::Function* unprepared_steady_ = nullptr;
};

}  // namespace vcc::compiler
