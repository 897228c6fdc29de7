// Queues the kernels of one launch's regions, and keeps track of which may have failed.
#pragma once

#include "drivers/gpu/geometry.hpp"
#include "drivers/gpu/module.hpp"

namespace vcc::gpu {

// Throws the failure, if the ticket has been settled with one.
void throw_if_failed(Device& device, const Ticket& ticket);

class RegionQueue {
 public:
  RegionQueue(Device& device, Module& module, edf::GpuBias bias, const VccLaunch& launch, Ticket& ticket);

  // Memory of the runtime's, which the launch's kernels can then reach. Once released it may go to another tensor,
  // whose work comes later in the queue.
  VccAddress allocate(std::uint64_t bytes);
  void release(VccAddress address);
  bool has_allocated(VccAddress address) const;

  // Waits, if something that was queued may have failed, and throws that failure.
  void check();

  // For a loop, or for a reduction that the host merges, whose partial results this waits for.
  edf::PartialResults launch(std::size_t number, const std::uint64_t* words);

  // For a reduction that the device merges. Gives the cell that will hold the total, if `may_defer` and there is room.
  // Otherwise it waits, writes `total`, and gives 0.
  VccAddress reduce(std::size_t number, const std::uint64_t* words, void* total, bool may_defer);

 private:
  void reach(VccAddress address);
  Geometry prepare(const edf::GpuRegion& region, const std::uint64_t* words);
  void run_region(std::size_t number, const Geometry& geometry, VccAddress partials);
  void queue(Kernel& kernel, const Grid& grid, bool can_fail);
  VccAddress new_record();
  std::uint64_t& added(edf::AddedWord word) { return row_[row_.size() - edf::added_words + word]; }

  Device& device_;
  Module& module_;
  edf::GpuBias bias_;
  const VccLaunch& launch_;
  Ticket& ticket_;
  std::vector<VccAddress> reachable_;
  std::vector<VccAddress> allocated_;
  std::vector<std::uint64_t> row_;
  std::vector<std::uint64_t> collected_;
};

}  // namespace vcc::gpu
