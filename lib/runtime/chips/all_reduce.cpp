#include "runtime/chips/all_reduce.hpp"

#include <vcc/error.hpp>

#include <cmath>
#include <type_traits>

#include "edf/signature.hpp"
#include "runtime/chips/spread.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// As the reductions of a kernel do, except that integers wrap. NaN propagates, and either order gives the same value.
template <class T, Reduce Operation>
T combined(T left, T right) {
  if constexpr (is_half<T>) {
    return T(combined<float, Operation>(left, right));
  } else if constexpr (Operation == Reduce::Sum && std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
  } else if constexpr (Operation == Reduce::Sum) {
    return left + right;
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(left) || std::isnan(right)) return left + right;
      if (left == right) return std::signbit(left) == (Operation == Reduce::Min) ? left : right;
    }
    return (left < right) == (Operation == Reduce::Min) ? left : right;
  }
}

template <class T, Reduce Operation>
void combine(const void* from, void* into, Index cells) {
  const auto* source = static_cast<const T*>(from);
  auto* target = static_cast<T*>(into);
  for (Index i = 0; i < cells; ++i) target[i] = combined<T, Operation>(target[i], source[i]);
}

Ranks::Combine combiner(const char* element, Reduce operation) {
  return edf::with_type(edf::element_named(element), [&]<class T>(T) -> Ranks::Combine {
    switch (operation) {
      case Reduce::Sum: return combine<T, Reduce::Sum>;
      case Reduce::Max: return combine<T, Reduce::Max>;
      case Reduce::Min: return combine<T, Reduce::Min>;
    }
    throw Error("the operation of an all_reduce is one of: Sum, Max, Min");
  });
}

Ranks::Team team_of(Index chip, const layout::Partition& partition) {
  std::string digits;
  for (const layout::Partition::Axis& axis : partition.axes)
    for (const layout::Radix& radix : axis.radices) digits += cat(radix.count, ' ', radix.stride, ' ');
  return {hash_bytes(digits), static_cast<int>(partition.holder(chip))};
}

void all_reduce(const ChipGroup& chips, const SpreadWindow& tensor, Ranks::Combine combine,
                const std::string& operation) {
  Spread& spread = *tensor.spread();
  const Index cell_size = tensor.buffer.get()->cell_size();
  const bool was_unsure = spread.is_unsure() || spread.partial_writer != nullptr;
  const auto part_on = [&](Index chip) { return spread.parts[static_cast<std::size_t>(chip - chips.first())].get(); };
  std::map<Index, BufferRef> totals;
  chips.together(operation, [&] {
    for (Index chip = chips.first(); chips.holds(chip); ++chip) {
      const BufferRef own = pack(*part_on(chip), tensor.cells_on(chip));
      const auto [total, is_first] = totals.try_emplace(spread.partition.holder(chip), own);
      if (!is_first)
        combine(first_cell(own.get()), first_cell(total->second.get()), layout::count_cells(tensor.cells_on(chip)));
      // As after a kernel.
      total->second.get()->contents().set_defined(Defined::All);
    }
    return 0U;
  });
  if (RankLink* link = chips.link())
    link->ranks().all_reduce(first_cell(totals.begin()->second.get()),
                             layout::count_cells(tensor.cells_on(chips.first())), static_cast<int>(cell_size), combine,
                             team_of(chips.first(), spread.partition));
  for (Index chip = chips.first(); chips.holds(chip); ++chip)
    unpack(*totals.at(spread.partition.holder(chip)).get(), *part_on(chip), tensor.cells_on(chip));
  spread.set_unsure(was_unsure && !tensor.is_whole);
  spread.partial_writer = nullptr;
}

}  // namespace

Task* queue_all_reduce(ChipGroup& chips, const Window& window, const char* element, Reduce operation) {
  SpreadWindow tensor(window);
  const Ranks::Combine combine = combiner(element, operation);
  if (tensor.buffer.get()->owner() != &chips.owner_of_tensors())
    throw Error(
        "all_reduce needs a tensor of all the context's chips: not the host's, another context's or one chip's part");
  if (chips.count() == 1) return chips.queue().submit(task_of([] {}), Work::Small);
  if (!tensor.partition().has_copies())
    throw Error(
        "all_reduce combines the copies of a tensor, but each chip has another part of this one; allocate it with the "
        "Chip mapping m<>");

  const Index cells = layout::count_cells(tensor.cells_on(0));
  std::string name = cat("an all_reduce (", std::array{"sum", "max", "min"}[static_cast<std::size_t>(operation)],
                         ") of ", cells, " cells of ", element, " in ", tensor.held.size(), " parts");
  const Work work = chips.link() == nullptr && cells <= 4096 ? Work::Small : Work::Large;
  auto combine_copies = [&chips, tensor = std::move(tensor), combine, name = std::move(name), cells] {
    profiled(
        chips.profile(), Activity::Copy, [&] { all_reduce(chips, tensor, combine, name); },
        [&](edf::Json& details) {
          details["bytes"] = cells * tensor.buffer.get()->cell_size();
          return "all_reduce";
        });
  };
  return chips.queue().submit(task_of(std::move(combine_copies)), work);
}

}  // namespace vcc::detail
