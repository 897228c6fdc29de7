#include "runtime/chips/placement.hpp"

#include <sched.h>

#include <algorithm>

#include "drivers/builtin.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// With more chips than cores, several have the same one.
DeviceListing share_of_cores(const DeviceListing& whole, int position, int count) {
  const auto boundary = [&](int chip) { return Index{whole.info.cores} * chip / count; };
  const Index first = whole.first_core + boundary(position);
  const Index last = std::max(first, whole.first_core + boundary(position + 1) - 1);
  return find_device(cat("native/", first, '-', last));
}

DeviceListing in_turn(const DeviceListing& first, int position) {
  const std::vector<DeviceListing> all = devices_of(*first.driver);
  const DeviceListing& next = all[(first.index + static_cast<std::size_t>(position)) % all.size()];
  const std::size_t cores = first.name.find('/');
  return cores == std::string::npos ? next : find_device(next.name + first.name.substr(cores));
}

}  // namespace

std::vector<DeviceListing> share_out(const DeviceListing& first, int count) {
  if (count < 1 || count > most_chips) throw Error(cat("a context has 1 to ", most_chips, " chips, not ", count));
  std::vector<DeviceListing> chips;
  chips.reserve(static_cast<std::size_t>(count));
  for (int chip = 0; chip < count; ++chip)
    chips.push_back(first.driver == &drivers::native() ? share_of_cores(first, chip, count) : in_turn(first, chip));
  return chips;
}

Neighbours::Neighbours(RankLink& link) {
  struct Seat {
    Index machine;
    cpu_set_t cores;
  } own{link.ranks().machine, {}};
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  const std::vector<Seat> all = link.from_each(std::vector{own});
  for (int rank = 0; rank < link.count(); ++rank) {
    Seat other = all[static_cast<std::size_t>(rank)];
    const auto count_in = [&](Place& place) {
      if (rank == link.rank()) place.position = place.count;
      ++place.count;
    };
    if (other.machine != own.machine) continue;
    count_in(on_machine_);
    CPU_AND(&other.cores, &other.cores, &own.cores);
    if (rank == link.rank() || CPU_COUNT(&other.cores) != 0) count_in(on_cores_);
  }
}

DeviceListing Neighbours::own_share(const DeviceListing& first) const {
  if (first.driver != &drivers::native()) return in_turn(first, on_machine_.position);
  // A count that the user gave is for each rank.
  if (environment("VCC_THREADS") || first.name.find('/') != std::string::npos) return first;
  return share_of_cores(first, on_cores_.position, on_cores_.count);
}

}  // namespace vcc::detail
