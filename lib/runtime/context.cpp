#include "runtime/context.hpp"

#include <vcc/detail/ranks.hpp>

#include <cstdlib>

#include "runtime/chips/placement.hpp"
#include "runtime/program/built_targets.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::atomic<int> open_contexts;

// Its error, like that of any dropped future, is thrown by the next wait.
void return_shared_memory(const ChipGroup& chips) {
  for (const std::shared_ptr<Chip>& chip : chips.local())
    if (!chip->mirrors().empty())
      drop(chips.queue().submit(task_of([&chip] { chip->mirrors().return_to_host(); }), Work::Blocking));
}

std::vector<DeviceListing> chips_named(std::string_view names) {
  return find_chips(
      names, [](std::string_view target) { return is_built_for(target, Settings::from_environment().kernel_folders); });
}

DeviceListing one_chip_named(std::string_view name) {
  std::vector<DeviceListing> chips = chips_named(name);
  if (chips.size() > 1)
    throw Error(
        cat("chips are shared out from one device, but ", name.empty() ? "VCC_DEVICE" : name, " names ", chips.size()));
  return std::move(chips.front());
}

template <bool CpuOnly>
ChipGroup& open_implicitly() {
  static const std::shared_ptr<ChipGroup>& chips = *[] {
    auto* opened = new std::shared_ptr(std::make_shared<ChipGroup>(chips_named(CpuOnly ? "cpu" : ""), nullptr));
    std::atexit([] { chips->close(); });
    return opened;
  }();
  return *chips;
}

ContextState* context_of(std::shared_ptr<ChipGroup> chips) {
  ++open_contexts;
  return new ContextState{std::move(chips)};
}

}  // namespace

ChipGroup& implicit_chips(bool cpu_only) { return cpu_only ? open_implicitly<true>() : open_implicitly<false>(); }

ContextState* open_context(Text device) {
  return context_of(std::make_shared<ChipGroup>(chips_named(device.view()), nullptr));
}

ContextState* open_context(Text first_device, int chips) {
  return context_of(std::make_shared<ChipGroup>(share_out(one_chip_named(first_device.view()), chips), nullptr));
}

ContextState* open_context(Ranks* ranks, Text device) {
  const auto link = std::make_shared<RankLink>(std::unique_ptr<Ranks>(ranks));
  const Neighbours neighbours(*link);
  std::shared_ptr<ChipGroup> chips;
  link->together("the opening of a context", [&] {
    chips = std::make_shared<ChipGroup>(std::vector{neighbours.own_share(one_chip_named(device.view()))}, link);
    return 0U;
  });
  // Work then runs as it is issued.
  if (!ranks->allows_any_thread) chips->queue().close();
  return ranks->context = context_of(std::move(chips));
}

void leave_ranks(ContextState* context) noexcept { context->chips->close(); }

void close_context(ContextState* context) noexcept {
  const std::unique_ptr<ContextState> closing(context);
  ChipGroup& chips = *context->chips;
  return_shared_memory(chips);
  chips.close();
  if (chips.profile() != nullptr) chips.profile()->flush();
  if (--open_contexts == 0) Pool::host().trim();
}

void sync(ContextState* context) {
  const ChipGroup& chips = *context->chips;
  return_shared_memory(chips);
  chips.queue().sync();
  for (const std::shared_ptr<Chip>& chip : chips.local())
    if (const edf::KernelName* writer = chip->skipped_sharer.exchange(nullptr)) warn_of_skipped_data(*writer);
}

Text name_of_device(const ContextState* context) { return {context->chips->name()}; }

ChipNumbers chip_numbers(ContextState* context) {
  const ChipGroup& chips = *context->chips;
  return {chips.count(), chips.first(), std::ssize(chips.local())};
}

}  // namespace vcc::detail
