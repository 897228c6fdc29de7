// Decides how a region and those inside it use the vector units, and builds that box. A region may run scalar, in
// lanes along any of its axes, or as register tiles; one with regions inside may give the lanes to those, or take
// them itself and run those as plain loops. The cheapest wins.
#pragma once

#include "edf/artifact.hpp"
#include "passes/box.hpp"
#include "passes/lanes/hardware.hpp"
#include "passes/optimizer.hpp"

namespace vcc::lanes {

// How far a variant departs from the cost model's choice of vectors for each step.
enum class Width { Single, Narrow, Chosen, Wide };

struct MappingOptions {
  Hardware hardware;
  Width width = Width::Chosen;
};

// For a top-level region. Adds a note for it, then for each region inside it.
passes::Box map_region(const passes::Region& region, const MappingOptions& options, passes::Optimizer& optimizer,
                       std::vector<edf::LoopNote>& notes);

}  // namespace vcc::lanes
