// From a launch's arguments to the chips that it runs on.
#include "runtime/chips/launch.hpp"

#include "runtime/chips/host_arguments.hpp"
#include "runtime/chips/spread.hpp"
#include "runtime/chips/spread_launch.hpp"
#include "runtime/context.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// Null if no argument says where the launch runs.
Owner* find_owner(const Kernel& kernel, const Arguments& arguments) {
  Owner* owner = arguments.context != nullptr ? &arguments.context->chips->owner_of_tensors() : nullptr;
  const auto& tensors = kernel.signature.parameters.tensors;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Buffer* buffer = arguments.buffers[i];
    if (is_on_host(tensors[i], buffer)) continue;
    if (buffer == nullptr)
      kernel.fail(
          cat("argument ", tensors[i].parameter + 1, " has no memory: it was default-constructed or moved from"));
    if (buffer->owner() == nullptr)
      kernel.fail(cat("argument ", tensors[i].parameter + 1,
                      " is a view of a HostTensor; take the view of ctx.share(tensor) or of tensor.to_hbm(ctx)"));
    if (owner != nullptr && buffer->owner() != owner)
      kernel.fail(
          cat("argument ", tensors[i].parameter + 1,
              &buffer->owner()->queue() == &owner->queue()
                  ? " is on other chips than the other arguments; pass whole tensors, or one chip's parts of them"
                  : " belongs to another context than the other arguments; move its data with Context::copy"));
    owner = buffer->owner();
  }
  return owner;
}

void check_futures(const Kernel& kernel, Futures futures, Owner* owner) {
  for (const FutureArgument& future : futures) {
    if (future.task == nullptr)
      kernel.fail("an argument is a future with no work: it was default-constructed or moved from");
    if (owner != nullptr && &future.task->queue() != &owner->queue())
      kernel.fail("an argument is a future of another context than the other arguments; pass its get()");
  }
}

bool has_host_memory(const Kernel& kernel, const Arguments& arguments) {
  bool found = false;
  const auto& tensors = kernel.signature.parameters.tensors;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].is_span) continue;
    const Index size = tensors[i].span({arguments.slots, kernel.signature.parameters.slots});
    if (const Index fixed = tensors[i].axes.front().size; fixed != dynamic && size != fixed)
      kernel.fail(cat("argument ", tensors[i].parameter + 1, " has ", counted(static_cast<std::size_t>(size), "cell"),
                      ", but the span's extent is ", fixed));
    found |= is_on_host(tensors[i], arguments.buffers[i]);
  }
  return found;
}

Task* issue(Chip& chip, const Kernel& kernel, const Arguments& arguments, Futures futures) {
  return queue_launch(chip, chip.launcher(kernel), arguments, launch_mode(), futures);
}

Task* issue(ChipGroup& chips, const Kernel& kernel, const Arguments& arguments, Futures futures) {
  return queue_spread_launch(chips, kernel, arguments, launch_mode(), futures);
}

template <class Chips>
Task* launch_on(Chips& chips, const Kernel& kernel, const Arguments& arguments, Futures futures) {
  if (!has_host_memory(kernel, arguments)) return issue(chips, kernel, arguments, futures);
  std::unique_ptr<Task, void (*)(Task*) noexcept> task(nullptr, drop);
  {
    const HostArguments shared(chips, kernel, arguments);
    task.reset(issue(chips, kernel, shared.arguments(), futures));
    task->queue().finish(*task);
  }
  // The program goes on to read its memory, so a failure cannot stay in a future that it may drop.
  task->queue().wait(*task);
  return task.release();
}

}  // namespace

Task* queue_launch(KernelRecord& record, const Arguments& arguments, const FutureArgument* first, std::size_t count) {
  const Kernel& kernel = Kernel::of(record);
  Owner* owner = find_owner(kernel, arguments);
  const Futures futures(first, count);
  check_futures(kernel, futures, owner);
  for (const Buffer* buffer : std::span(arguments.buffers, kernel.signature.parameters.tensors.size()))
    if (const Spread* spread = buffer != nullptr ? spread_of(*buffer) : nullptr)
      return launch_on(*spread->chips, kernel, arguments, futures);
  ChipGroup* chips = arguments.context != nullptr ? arguments.context->chips.get()
                     : owner == nullptr           ? &implicit_chips(arguments.cpu_only)
                                                  : nullptr;
  if (chips != nullptr && !chips->is_single()) return launch_on(*chips, kernel, arguments, futures);
  // A buffer that is not spread belongs to a chip.
  return launch_on(chips != nullptr ? *chips->local().front() : static_cast<Chip&>(*owner), kernel, arguments, futures);
}

void reject_integer(KernelRecord& record, int parameter, bool negative, std::uint64_t bits) {
  const Kernel& kernel = Kernel::of(record);
  kernel.fail(cat("argument ", parameter + 1, " is ", negative ? cat(static_cast<Index>(bits)) : cat(bits),
                  ", which does not fit in ",
                  kernel.signature.parameters.types.at(static_cast<std::size_t>(parameter))));
}

void reject_two_contexts(KernelRecord& record) { Kernel::of(record).fail("the arguments name two different contexts"); }

}  // namespace vcc::detail
