// The cost model: what one iteration costs under a schedule, by the table in analysis/costs.hpp.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <set>
#include <string>

#include "compiler/analysis/costs.hpp"
#include "compiler/schedule/machine.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/widen/lane_body.hpp"

namespace vcc::compiler {

// What a body is like when it runs in lanes.
struct Estimate {
  double cost = 0;
  double load_cost = 0;       // a part of that
  unsigned instructions = 0;  // that become vector code, on the usual path
  unsigned rare_instructions = 0;
  unsigned carried = 0;            // registers that its loops keep from one trip to the next, for one copy
  unsigned carried_innermost = 0;  // the same, of the innermost loops alone
  bool has_loop = false;
  bool has_divergent_loop = false;
  bool has_converged_walk = false;
  bool has_per_lane_code = false;  // for more than a small part of its cost
  bool has_gather = false;
  bool masks_are_cheap = true;  // whether a part-filled vector beats scalar code
  std::vector<std::string> remarks;
  std::string worst;                  // the costliest of the remarks, with what to change
  std::set<std::string> slow_places;  // that the remarks name
};

// The size of the elements that most of its vector work is on.
unsigned typical_element_bytes(llvm::Function& prepared, const Variances& variances);

Estimate estimate_in_lanes(llvm::Function& prepared, const Grid& grid, const Machine& machine);

// Of the very functions and grid that the emitter will widen.
Estimate estimate_steady_state(const LaneBody& body, const Schedule& schedule, const Machine& machine);

// The places of the gathers and scatters that run under a mask, on rare paths too.
std::vector<std::string> masked_gathers(llvm::Function& prepared, const Grid& grid, const Machine& machine);

// Of running it as it is. `region_cost` gives that of a nested region's call.
double scalar_cost(llvm::Function& body, const Machine& machine,
                   llvm::function_ref<double(llvm::CallInst&)> region_cost);

}  // namespace vcc::compiler
