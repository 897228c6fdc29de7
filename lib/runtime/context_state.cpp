#include "runtime/context_state.hpp"

#include <vcc/runtime_kind.hpp>

#include <atomic>
#include <cstdlib>

#include "drivers/builtin.hpp"
#include "runtime/built_targets.hpp"
#include "runtime/chips/placement.hpp"
#include "runtime/modes.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::atomic<int> open_contexts;

// Its error, like that of any dropped future, is thrown by the next wait.
void return_shared_memory(ContextState& context) {
  for (ContextState* chip : context.chips().local())
    if (!chip->mirrors().empty())
      drop(context.queue().submit(task_of([chip] { chip->mirrors().return_to_host(); }), Work::Blocking));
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

std::shared_ptr<ContextState> context_of(const std::vector<DeviceListing>& chips) {
  return chips.size() == 1 ? std::make_shared<ContextState>(chips.front())
                           : std::make_shared<ContextState>(chips, nullptr);
}

template <bool CpuOnly>
ContextState& implicit_context() {
  static const std::shared_ptr<ContextState>& context = *[] {
    auto* opened = new std::shared_ptr(context_of(chips_named(CpuOnly ? "cpu" : "")));
    std::atexit([] {
      context->queue().close();
      context->chips().close();
    });
    return opened;
  }();
  return *context;
}

}  // namespace

ContextState::ContextState(DeviceListing device, std::shared_ptr<Queue> queue)
    : recorder_(settings_.record.empty() ? nullptr : &Recorder::of(settings_.record)),
      name_(device.name),
      device_(std::move(device)),
      queue_(std::move(queue)),
      chips_(*this) {
  const DeviceListing& listing = device_->listing();
  if (listing.driver == &drivers::native()) settings_.threads = listing.info.cores;
  if (listing.driver->allocate != drivers::cpu().allocate)
    own_pool_.emplace([this](std::uint64_t bytes) { return device_->allocate(bytes); },
                      [this](Pool::Block block) { device_->free(block.address, block.bytes); });
}

ContextState::ContextState(const std::vector<DeviceListing>& chips, std::shared_ptr<RankLink> link)
    : queue_(std::make_shared<Queue>()), chips_(chips, queue_, std::move(link)) {
  for (const DeviceListing& chip : chips) name_ += (name_.empty() ? "" : ",") + chip.name;
}

ContextState& ContextState::implicit(bool cpu_only) {
  return cpu_only ? implicit_context<true>() : implicit_context<false>();
}

Launcher& ContextState::launcher(const Kernel& kernel) {
  const std::size_t place = 2 * kernel.number + (runtime_kind() == RuntimeKind::NoStd ? 1 : 0);
  std::unique_lock lock(launchers_mutex_);
  if (launchers_.size() <= place) launchers_.resize(place + 1);
  if (launchers_[place] && launchers_[place]->takeovers != kernel.takeovers) {
    // Queued work may still use what was loaded for the earlier library.
    const std::unique_ptr<Launcher> earlier = std::move(launchers_[place]);
    lock.unlock();
    queue_->finish();
    lock.lock();
  }
  std::unique_ptr<Launcher>& launcher = launchers_[place];
  if (launcher) return *launcher;
  profiled(
      profile_, Activity::Loading, [&] { launcher = std::make_unique<Launcher>(*this, kernel); },
      [&](edf::Json& details) {
        details["device"] = name_;
        return launcher ? launcher->program.name() : kernel.name.qualified();
      });
  // Two shared libraries may each have a record of one kernel, so this goes by name.
  if (const std::string& problem = launcher->program.problem();
      !problem.empty() && settings_.fallback == Fallback::Warn)
    warn_once(kernel.name.id, cat(kernel.name.qualified(), " runs its original body, because ", problem));
  return *launcher;
}

ContextState* keep_open(const std::shared_ptr<ContextState>& context) {
  context->self_ = context;
  ++open_contexts;
  return context.get();
}

ContextState* open_context(Text device) { return keep_open(context_of(chips_named(device.view()))); }

ContextState* open_context(Text first_device, int chips) {
  return keep_open(context_of(share_out(one_chip_named(first_device.view()), chips)));
}

ContextState* open_context(Ranks* ranks, Text device) {
  const auto link = std::make_shared<RankLink>(std::unique_ptr<Ranks>(ranks));
  const Neighbours neighbours(*link);
  std::shared_ptr<ContextState> context;
  link->together("the opening of a context", [&] {
    context = std::make_shared<ContextState>(std::vector{neighbours.own_share(one_chip_named(device.view()))}, link);
    return 0U;
  });
  // Work then runs as it is issued.
  if (!ranks->allows_any_thread) context->queue().close();
  return ranks->context = keep_open(context);
}

void leave_ranks(ContextState* context) noexcept {
  context->queue().close();
  context->chips().close();
}

void close_context(ContextState* context) noexcept {
  const std::shared_ptr<ContextState> last_share = std::move(context->self_);
  return_shared_memory(*context);
  context->queue().close();
  context->chips().close();
  if (context->profile() != nullptr) context->profile()->flush();
  if (--open_contexts == 0) Pool::host().trim();
}

void sync(ContextState* context) {
  return_shared_memory(*context);
  context->queue().sync();
  for (ContextState* chip : context->chips().local())
    if (const Kernel* writer = chip->skipped_sharer.exchange(nullptr)) warn_of_skipped_data(*writer);
}

Text name_of_device(const ContextState* context) { return {context->name()}; }

ChipNumbers chip_numbers(ContextState* context) {
  const ChipGroup& chips = context->chips();
  return {chips.count(), chips.first(), std::ssize(chips.local())};
}

}  // namespace vcc::detail
