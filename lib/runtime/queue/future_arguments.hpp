// The arguments of a launch that are results of earlier launches, and that it reads only when its turn comes.
#pragma once

#include <span>

#include "runtime/queue/task.hpp"

namespace vcc::detail {

class FutureArguments {
 public:
  // Their tasks' errors are then the launch's to report.
  explicit FutureArguments(std::span<const FutureArgument> futures);
  FutureArguments(const FutureArguments&) = delete;
  FutureArguments& operator=(const FutureArguments&) = delete;
  ~FutureArguments();

  // Throws the error of the first that failed.
  void fill(std::span<Slot> arguments) const;

 private:
  std::vector<FutureArgument> futures_;
};

}  // namespace vcc::detail
