// The arguments of a launch that are results of earlier launches, and that it reads only when its turn comes.
#pragma once

#include <functional>
#include <span>

#include "runtime/queue/task.hpp"

namespace vcc::detail {

// Its task must have a result.
void take_result(const FutureArgument& future, std::span<Slot> arguments);

class FutureArguments {
 public:
  // Their tasks' errors are then the launch's to report.
  explicit FutureArguments(std::span<const FutureArgument> futures);
  FutureArguments(const FutureArguments&) = delete;
  FutureArguments& operator=(const FutureArguments&) = delete;
  ~FutureArguments();

  // Whether each is either done, or can be handed over on the device. `is_needed` names the slots that the host needs.
  bool can_pass_on(const Device& device, const std::function<bool(std::size_t slot)>& is_needed) const;

  // Fills in all but those that are still on the device, which it returns. Both throw the error of the first that
  // failed.
  std::vector<VccLateArgument> fill(std::span<Slot> arguments, const Device& device) const;
  void throw_if_failed() const;

 private:
  std::vector<FutureArgument> futures_;
};

}  // namespace vcc::detail
