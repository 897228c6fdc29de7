// The ways to run a top-level region on a GPU. Each writes a kernel of the given name, unless it does not apply.
// drivers/gpu/geometry.cpp gives each the grids that it expects.
#pragma once

#include "edf/gpu_image.hpp"
#include "passes/optimizer.hpp"
#include "passes/region.hpp"
#include "targets/gpu/hardware.hpp"

namespace vcc::targets::gpu {

struct MappingContext {
  const passes::Region& region;  // the regions inside it have none of their own
  llvm::Function& flat_body;     // its body, with those regions as plain loops
  const Hardware& hardware;
  passes::Optimizer& optimizer;
  bool is_fast;  // false for a variant that is rarely used, and should be quick to compile
};

struct Mapped {
  edf::GpuKernel kernel;
  std::string note;
  std::vector<std::string> inner_notes = {};  // for each region inside it
};

// A thread for each iteration, with the last index across neighbouring threads. The last of these
// suits any launch.
std::vector<Mapped> map_to_threads(const MappingContext& context, const std::string& name);

// A team for each iteration, which shares out the regions inside it.
std::optional<Mapped> map_to_teams(const MappingContext& context, const std::string& name);

// A register tile of `cells` by `cells` iterations for each thread, with what they reuse staged in shared memory.
std::optional<Mapped> map_to_tiles(const MappingContext& context, const std::string& name, unsigned cells);

}  // namespace vcc::targets::gpu
