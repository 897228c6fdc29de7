// What stands behind a vcc::Context. Its buffers share it, so it lasts until the last of them is gone.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/program.hpp"
#include "runtime/queue.hpp"
#include "runtime/settings.hpp"

namespace vcc::detail {

class ContextState : public std::enable_shared_from_this<ContextState> {
 public:
  explicit ContextState(std::string_view device_name);

  // For launches that have no tensor and no Context& to say where they run.
  static ContextState& implicit(bool cpu_only);

  const Device& device() const { return device_; }
  const Settings& settings() const { return settings_; }
  Queue& queue() { return *queue_; }

  // Loads on first use, and warns if the original body will stand in.
  const Program& program(const Kernel& kernel);

 private:
  friend ContextState* open_context(std::string_view device);
  friend void close_context(ContextState* context) noexcept;

  Settings settings_;
  Device device_;
  std::shared_ptr<Queue> queue_;
  std::shared_ptr<ContextState> self_;  // the share of the vcc::Context
  std::mutex programs_mutex_;
  std::vector<std::unique_ptr<Program>> programs_;  // by Kernel::number
};

}  // namespace vcc::detail
