// What a buffer belongs to: one chip's memory, or a group of chips. Its buffers share it, so it lasts until the last of
// them is gone.
#pragma once

#include <memory>
#include <string>

#include "runtime/device/settings.hpp"
#include "runtime/queue/queue.hpp"
#include "runtime/trace/profile.hpp"

namespace vcc::detail {

class Owner : public std::enable_shared_from_this<Owner> {
 public:
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  virtual ~Owner() = default;

  const std::string& name() const { return name_; }
  const Settings& settings() const { return settings_; }
  Queue& queue() const { return *queue_; }
  Profile* profile() const { return profile_; }

 protected:
  Owner(std::string name, Settings settings, std::shared_ptr<Queue> queue)
      : name_(std::move(name)),
        settings_(std::move(settings)),
        queue_(std::move(queue)),
        profile_(settings_.profile.empty() ? nullptr : &Profile::of(settings_.profile)) {}

 private:
  std::string name_;
  Settings settings_;
  std::shared_ptr<Queue> queue_;
  Profile* profile_;
};

}  // namespace vcc::detail
