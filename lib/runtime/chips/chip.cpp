#include "runtime/chips/chip.hpp"

#include <vcc/runtime_kind.hpp>

#include "support/text.hpp"

namespace vcc::detail {

Chip::Chip(const DeviceListing& device, const Settings& settings, std::shared_ptr<Queue> queue)
    : DeviceMemory(device, settings, std::move(queue)),
      recorder_(settings.record.empty() ? nullptr : &Recorder::of(settings.record)) {}

Launcher& Chip::launcher(const Kernel& kernel) {
  const std::size_t place = 2 * kernel.number + (runtime_kind() == RuntimeKind::NoStd ? 1 : 0);
  std::unique_lock lock(launchers_mutex_);
  if (launchers_.size() <= place) launchers_.resize(place + 1);
  if (launchers_[place] && launchers_[place]->takeovers != kernel.takeovers) {
    // Queued work may still use what was loaded for the earlier library.
    const std::unique_ptr<Launcher> earlier = std::move(launchers_[place]);
    lock.unlock();
    queue().finish();
    lock.lock();
  }
  std::unique_ptr<Launcher>& launcher = launchers_[place];
  if (launcher) return *launcher;
  profiled(
      profile(), Activity::Loading, [&] { launcher = std::make_unique<Launcher>(*this, kernel); },
      [&](edf::Json& details) {
        details["device"] = name();
        return launcher ? launcher->program.name() : kernel.name.qualified();
      });
  // Two shared libraries may each have a record of one kernel, so this goes by name.
  if (const std::string& problem = launcher->program.problem();
      !problem.empty() && settings().fallback == Fallback::Warn)
    warn_once(kernel.name.id,
              cat(kernel.name.qualified(), launcher->stand_in ? " runs on native" : " runs its original body",
                  ", because ", problem));
  return *launcher;
}

}  // namespace vcc::detail
