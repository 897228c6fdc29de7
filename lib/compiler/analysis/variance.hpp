// How each value of a scalar function differs across the iterations that will run together.
//
// Those iterations form a grid. `lanes` fill one vector, `interleave` such vectors (its *parts*) follow along the same
// index, and `rows` repeat all that along a second index. Each part of each row is a *copy*. Copies hide latency, and a
// value that some of them share is computed once, which is what makes a register tile.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/analysis/flow.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

// On a load that all lanes of all rows carry out, and whose address moves one cell from each row to the next.
inline constexpr llvm::StringLiteral across_rows_mark = "vcc.across_rows";

// On a local that all lanes of all copies share.
inline constexpr llvm::StringLiteral shared_local_mark = "vcc.shared";

// How much a parameter grows from one lane, part and row to the next. For a pointer, in bytes.
struct Step {
  std::int64_t lane = 0;
  std::int64_t part = 0;
  std::int64_t row = 0;
};

struct Grid {
  unsigned lanes = 1;
  unsigned interleave = 1;
  unsigned rows = 1;
  llvm::SmallVector<Step> steps = {};  // for the leading parameters; the others are the same everywhere

  unsigned copies() const { return interleave * rows; }
  Step step(unsigned parameter) const { return parameter < steps.size() ? steps[parameter] : Step{}; }
};

struct Variance {
  bool varying = false;     // if not, lane n holds lane 0's value plus n * stride
  std::int64_t stride = 0;  // for a pointer, in bytes
  bool by_part = false;
  bool by_row = false;

  bool same_in_lanes() const { return !varying && stride == 0; }
  bool uniform() const { return same_in_lanes() && !by_part && !by_row; }
  bool operator==(const Variance&) const = default;
};

// Where the lanes of a load or store find their cells. widen/access_plan.hpp says how scattered ones are reached.
enum class Access { Scalar, Consecutive, Reversed, Scattered, PerLane };

class Variances {
 public:
  // `function` must have been through prepare_for_lanes.
  Variances(llvm::Function& function, const Grid& grid);

  const Flow& flow() const { return flow_; }

  // That of a store says how often it has to be carried out.
  Variance of(const llvm::Value* value) const;

  Access access(const llvm::Instruction& load_or_store) const;

 private:
  Variance infer(const llvm::Instruction& instruction) const;
  Variance infer_phi(const llvm::PHINode& phi) const;
  std::optional<std::int64_t> stride_of(const llvm::Instruction& instruction) const;

  Flow flow_;
  Variance everywhere_;
  llvm::DenseMap<const llvm::Value*, Variance> variances_;
};

// Whether a vector of such values exists. Others are held as arrays, and handled lane by lane.
bool fits_in_lanes(const llvm::Type* type);

// Whether it has no vector form.
bool is_per_lane(const llvm::Instruction& instruction);

}  // namespace vcc::compiler
