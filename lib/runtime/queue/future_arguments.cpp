#include "runtime/queue/future_arguments.hpp"

#include "runtime/queue/queue.hpp"

namespace vcc::detail {

FutureArguments::FutureArguments(std::span<const FutureArgument> futures) : futures_(futures.begin(), futures.end()) {
  for (const FutureArgument& future : futures_) future.task->queue().pass_on(*future.task);
}

FutureArguments::~FutureArguments() {
  for (const FutureArgument& future : futures_) future.task->let_go();
}

void FutureArguments::fill(std::span<Slot> arguments) const {
  for (const FutureArgument& future : futures_) {
    // It is done already, unless the launch has no context of its own.
    future.task->queue().finish(*future.task);
    future.task->throw_if_failed();
    future.convert(future.task->common_results(), &arguments[future.slot]);
  }
}

}  // namespace vcc::detail
