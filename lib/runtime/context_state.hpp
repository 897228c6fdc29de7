// What stands behind a vcc::Context. Its buffers share it, so it lasts until the last of them is gone.
#pragma once

#include <memory>
#include <vector>

#include "runtime/arena.hpp"
#include "runtime/chips/group.hpp"
#include "runtime/device.hpp"
#include "runtime/mirrors.hpp"
#include "runtime/profile.hpp"
#include "runtime/queue.hpp"
#include "runtime/recorder.hpp"
#include "runtime/settings.hpp"
#include "runtime/tuner.hpp"

namespace vcc::detail {

// What a context keeps for one kernel.
struct Launcher {
  template <class... Entry>
  Launcher(ContextState& context, const Kernel& kernel, const Entry&... entry);

  unsigned takeovers;  // the kernel's, when this was made
  Program program;
  Tuner tuner;
};

class ContextState : public std::enable_shared_from_this<ContextState> {
 public:
  // One device. A chip of a larger context is given that one's queue.
  explicit ContextState(DeviceListing device, std::shared_ptr<Queue> queue = std::make_shared<Queue>());

  // Several chips, or this rank's one. It has no memory or code of its own.
  ContextState(const std::vector<DeviceListing>& chips, std::shared_ptr<RankLink> link);

  // For launches that have no tensor and no Context& to say where they run.
  static ContextState& implicit(bool cpu_only);

  const Device& device() const { return device_ ? *device_ : chips_.local().front()->device(); }
  const std::string& name() const { return name_; }
  ChipGroup& chips() { return chips_; }
  const Settings& settings() const { return settings_; }
  Queue& queue() { return *queue_; }
  Pool& pool() { return own_pool_ ? *own_pool_ : Pool::host(); }
  Arena& arena() { return arena_; }
  Mirrors& mirrors() { return mirrors_; }
  Recorder* recorder() const { return recorder_; }
  Profile* profile() const { return profile_; }

  // Loads on first use, and warns if the original body will stand in.
  Launcher& launcher(const Kernel& kernel);

  // A skipped launch that should have written shared memory since the last sync().
  std::atomic<const Kernel*> skipped_sharer{nullptr};

 private:
  friend ContextState* keep_open(const std::shared_ptr<ContextState>& context);
  friend void close_context(ContextState* context) noexcept;

  Settings settings_ = Settings::from_environment();
  Recorder* recorder_ = nullptr;
  Profile* profile_ = settings_.profile.empty() ? nullptr : &Profile::of(settings_.profile);
  std::string name_;
  std::optional<Device> device_;
  std::optional<Pool> own_pool_;
  Arena arena_{*this};
  Mirrors mirrors_{*this};
  std::shared_ptr<Queue> queue_;
  ChipGroup chips_;
  std::shared_ptr<ContextState> self_;  // the share of the vcc::Context
  ForkSafeMutex launchers_mutex_;
  std::vector<std::unique_ptr<Launcher>> launchers_;  // two for each Kernel::number: the second is for NoStd
};

template <class... Entry>
Launcher::Launcher(ContextState& context, const Kernel& kernel, const Entry&... entry)
    : takeovers(kernel.takeovers),
      program(kernel, context.device(), context.settings(), entry...),
      tuner(context, program) {}

}  // namespace vcc::detail
