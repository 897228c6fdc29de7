// From a launch's arguments to the chips that it runs on.
#include "runtime/chips/launch.hpp"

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

}  // namespace

Task* queue_launch(KernelRecord& record, const Arguments& arguments) {
  const Kernel& kernel = Kernel::of(record);
  Owner* owner = find_owner(kernel, arguments);
  for (Buffer* buffer : std::span(arguments.buffers, kernel.signature.parameters.tensors.size()))
    if (const Spread* spread = spread_of(*buffer))
      return queue_spread_launch(*spread->chips, kernel, arguments, launch_mode());
  ChipGroup* chips = arguments.context != nullptr ? arguments.context->chips.get()
                     : owner == nullptr           ? &implicit_chips(arguments.cpu_only)
                                                  : nullptr;
  if (chips != nullptr && !chips->is_single()) return queue_spread_launch(*chips, kernel, arguments, launch_mode());
  // A buffer that is not spread belongs to a chip.
  Chip& chip = chips != nullptr ? *chips->local().front() : static_cast<Chip&>(*owner);
  return queue_launch(chip, chip.launcher(kernel), arguments, launch_mode());
}

void reject_integer(KernelRecord& record, int parameter, bool negative, std::uint64_t bits) {
  const Kernel& kernel = Kernel::of(record);
  kernel.fail(cat("argument ", parameter + 1, " is ", negative ? cat(static_cast<Index>(bits)) : cat(bits),
                  ", which does not fit in ",
                  kernel.signature.parameters.types.at(static_cast<std::size_t>(parameter))));
}

void reject_two_contexts(KernelRecord& record) { Kernel::of(record).fail("the arguments name two different contexts"); }

}  // namespace vcc::detail
