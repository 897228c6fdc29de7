// One device of a context, with its memory and the code that is loaded on it.
#pragma once

#include "runtime/copy/mirrors.hpp"
#include "runtime/memory/arena.hpp"
#include "runtime/program/fallback.hpp"
#include "runtime/tune/recorder.hpp"
#include "runtime/tune/tuner.hpp"

namespace vcc::detail {

// What a chip keeps for one kernel.
struct Launcher {
  template <class... Entry>
  Launcher(DeviceMemory& memory, const Kernel& kernel, const Entry&... entry)
      : takeovers(kernel.takeovers),
        program(kernel, memory.device(), memory.settings(), entry...),
        tuner(memory, program),
        stand_in(StandIn::of(program, memory)) {}

  unsigned takeovers;  // the kernel's, when this was made
  Program program;
  Tuner tuner;
  std::unique_ptr<StandIn> stand_in;
};

class Chip final : public DeviceMemory {
 public:
  Chip(const DeviceListing& device, const Settings& settings, std::shared_ptr<Queue> queue);

  Arena& arena() { return arena_; }
  Mirrors& mirrors() { return mirrors_; }
  Recorder* recorder() const { return recorder_; }

  // Loads on first use, and warns if the kernel will fall back.
  Launcher& launcher(const Kernel& kernel);

 private:
  Recorder* recorder_;
  Arena arena_{*this};
  Mirrors mirrors_{*this};
  ForkSafeMutex launchers_mutex_;
  std::vector<std::unique_ptr<Launcher>> launchers_;  // two for each Kernel::number: the second is for NoStd
};

}  // namespace vcc::detail
