#include "runtime/queue/future_arguments.hpp"

#include <algorithm>

#include "runtime/queue/queue.hpp"

namespace vcc::detail {

void take_result(const FutureArgument& future, std::span<Slot> arguments) {
  const Slot* results = future.task->common_results();
  if (future.convert != nullptr) return future.convert(results, &arguments[future.slot]);
  std::copy_n(results, future.slots, &arguments[future.slot]);
}

FutureArguments::FutureArguments(std::span<const FutureArgument> futures) : futures_(futures.begin(), futures.end()) {
  for (const FutureArgument& future : futures_) future.task->queue().pass_on(*future.task);
}

FutureArguments::~FutureArguments() {
  for (const FutureArgument& future : futures_) future.task->let_go();
}

bool FutureArguments::can_pass_on(const Device& device, const std::function<bool(std::size_t)>& is_needed) const {
  return std::ranges::all_of(futures_, [&](const FutureArgument& future) {
    bool can_wait = future.convert == nullptr && future.task->ticket_on(device) != nullptr;
    for (std::size_t slot = future.slot; slot < future.slot + future.slots; ++slot) can_wait &= !is_needed(slot);
    return future.task->done() || can_wait;
  });
}

std::vector<VccLateArgument> FutureArguments::fill(std::span<Slot> arguments, const Device& device) const {
  std::vector<VccLateArgument> late;
  for (const FutureArgument& future : futures_) {
    if (VccTicket* ticket = future.task->ticket_on(device)) {
      for (std::size_t result = 0; result < future.slots; ++result)
        late.push_back({future.slot + result, ticket, result});
      continue;
    }
    // It is done already, unless the launch has no context of its own.
    future.task->queue().finish(*future.task);
    future.task->throw_if_failed();
    take_result(future, arguments);
  }
  return late;
}

void FutureArguments::throw_if_failed() const {
  for (const FutureArgument& future : futures_) future.task->throw_if_failed();
}

}  // namespace vcc::detail
