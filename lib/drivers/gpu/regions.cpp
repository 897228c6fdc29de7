#include "drivers/gpu/regions.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "drivers/gpu/pages.hpp"
#include "support/loop_clock.hpp"
#include "support/text.hpp"

namespace vcc::gpu {

void throw_if_failed(Device& device, const Ticket& ticket) {
  if (!ticket.failure) return;
  edf::FailureRecord record = *ticket.failure;
  if (record.state == edf::Stopped) throw Error("a launch whose result it takes has failed");
  record.text.back() = '\0';
  const auto [a, b, c] = record.numbers;
  throw Error(format_failure(Pages(device).read_text(record.format).c_str(), record.text.data(), a, b, c));
}

RegionQueue::RegionQueue(Device& device, Module& module, edf::GpuBias bias, const VccLaunch& launch, Ticket& ticket)
    : device_(device), module_(module), bias_(bias), launch_(launch), ticket_(ticket) {
  for (const VccAddress own : {module.constants.address(), module.words.address()}) reach(own);
  for (const std::uint64_t slot : std::span(launch.arguments, launch.argument_count)) reach(slot);
  if (!module.image.regions.empty()) reach(device.ledger().address());
}

void RegionQueue::reach(VccAddress address) {
  if (const VccAddress begin = device_.allocations().at(address).begin) reachable_.push_back(begin);
}

VccAddress RegionQueue::allocate(std::uint64_t bytes) {
  VccAddress address = 0;
  VccMessage why{};
  if (launch_.allocate(launch_.runtime, bytes, &address, &why) != VCC_OK) throw Error(why.text);
  reach(address);
  return allocated_.emplace_back(address);
}

void RegionQueue::release(VccAddress address) {
  std::erase(reachable_, address);
  std::erase(allocated_, address);
  launch_.release(launch_.runtime, address);
}

bool RegionQueue::has_allocated(VccAddress address) const {
  return std::ranges::count(allocated_, device_.allocations().at(address).begin) != 0;
}

void RegionQueue::check() {
  if (!ticket_.gates.empty()) device_.wait();
  throw_if_failed(device_, ticket_);
}

VccAddress RegionQueue::new_record() {
  VccAddress record = device_.ledger().new_record();
  if (record == 0) {
    device_.wait();
    record = device_.ledger().new_record();
  }
  return record;
}

// Nothing may run after a kernel has failed, since that may have been the check that the rest relies on. So a kernel
// looks at its gates first. Its own record, if it gets one, then stands for them all.
void RegionQueue::queue(Kernel& kernel, const Grid& grid, bool can_fail) {
  const bool has_gates = module_.image.has_added_words;
  if (ticket_.gates.size() > (has_gates ? edf::most_gates : 0)) device_.wait();
  const bool is_indirect = row_.size() > edf::most_direct_words;
  if (is_indirect) device_.make_room(8 * row_.size());
  const VccAddress record = can_fail || ticket_.gates.size() > 1 ? new_record() : 0;
  throw_if_failed(device_, ticket_);
  row_[edf::Failure] = record;
  for (unsigned gate = 0; has_gates && gate < edf::most_gates; ++gate)
    added(static_cast<edf::AddedWord>(edf::Gates + gate)) =
        ticket_.gates.empty() ? 0 : ticket_.gates[gate % ticket_.gates.size()];

  VccAddress address = module_.words.address();
  if (is_indirect) device_.write(address, row_.data(), 8 * row_.size());
  device_.launch(kernel, grid, is_indirect ? std::span(&address, 1) : row_, reachable_);
  if (record == 0) return;
  ticket_.records.push_back(record);
  ticket_.gates = {record};
}

Geometry RegionQueue::prepare(const edf::GpuRegion& region, const std::uint64_t* words) {
  row_.assign(words, words + region.words);
  row_.resize(module_.image.row_words(region));
  row_[edf::Constants] = module_.constants.address();
  return choose_geometry(region, row_, bias_, device_.commands().has_warps());
}

void RegionQueue::run_region(std::size_t number, const Geometry& geometry, VccAddress partials) {
  const VccAddress frames = geometry.frame_bytes != 0 ? allocate(geometry.frame_bytes) : 0;
  if (frames != 0) added(edf::Frames) = frames;
  row_[edf::Partials] = partials;
  queue(*module_.regions[number].kernels[geometry.kernel], geometry.grid, module_.image.regions[number].can_fail);
  if (frames != 0) release(frames);
  if (LoopClock::is_running()) device_.wait();
}

edf::PartialResults RegionQueue::launch(std::size_t number, const std::uint64_t* words) {
  const edf::GpuRegion& region = module_.image.regions.at(number);
  const Geometry geometry = prepare(region, words);
  collected_.resize(geometry.partials * region.total_words);
  const VccAddress partials = collected_.empty() ? 0 : allocate(8 * collected_.size());
  run_region(number, geometry, partials);
  if (partials == 0) return {};
  device_.read(collected_.data(), partials, 8 * collected_.size());
  release(partials);
  check();
  return {collected_.data(), static_cast<std::int64_t>(geometry.partials)};
}

VccAddress RegionQueue::reduce(std::size_t number, const std::uint64_t* words, void* total, bool may_defer) {
  const edf::GpuRegion& region = module_.image.regions.at(number);
  const std::uint64_t total_bytes = std::uint64_t{8} * region.total_words;
  const Geometry geometry = prepare(region, words);
  const VccAddress cell = may_defer ? device_.ledger().new_cells(region.total_words) : 0;
  const VccAddress place = cell != 0 ? cell : allocate(total_bytes);
  if (geometry.partials == 1) {
    run_region(number, geometry, place);
  } else {
    const VccAddress partials = allocate(geometry.partials * total_bytes);
    run_region(number, geometry, partials);
    added(edf::PartialCount) = geometry.partials;
    added(edf::Total) = place;
    Kernel* merge = module_.regions[number].merge.get();
    if (merge == nullptr) throw Error("its code lacks a kernel to merge a reduction");
    queue(*merge, merging_grid(geometry.partials, merge->most_threads()), false);
    release(partials);
  }
  if (cell != 0) return cell;
  device_.read(total, place, total_bytes);
  release(place);
  check();
  return 0;
}

}  // namespace vcc::gpu
