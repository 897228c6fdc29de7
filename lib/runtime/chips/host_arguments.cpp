#include "runtime/chips/host_arguments.hpp"

#include <vcc/dry_run.hpp>
#include <vcc/error.hpp>

#include "runtime/chips/spread.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

BufferRef with_window(const edf::TensorUse& tensor, std::span<const Slot> slots, const auto& share) {
  const Allocation host = adopt(slots[tensor.first_slot].address, tensor.span(slots), tensor.cell_size, 1, {});
  const layout::Shape shape = tensor.shape(slots);
  return share(
      Window{host.buffer.get(), host.address, tensor.form.get(), shape.sizes, shape.strides, tensor.cell_size});
}

}  // namespace

template <class Share>
void HostArguments::share_each(const Kernel& kernel, Share share) {
  const edf::SlotRow& row = kernel.signature.parameters;
  slots_.assign(arguments_.slots, arguments_.slots + row.slots);
  buffers_.assign(arguments_.buffers, arguments_.buffers + row.tensors.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const edf::TensorUse& tensor = row.tensors[i];
    if (buffers_[i] != nullptr && !is_on_host(tensor, buffers_[i])) continue;
    if (buffers_[i] != nullptr && tensor.writable) mark_all_defined(buffers_[i]);
    void*& address = slots_[tensor.first_slot].address;
    buffers_[i] = shared_.emplace_back(share(tensor)).get();
    if (address != nullptr) address = first_cell(buffers_[i]);
  }
  arguments_.slots = slots_.data();
  arguments_.buffers = buffers_.data();
}

HostArguments::HostArguments(Chip& chip, const Kernel& kernel, const Arguments& given) : arguments_(given) {
  share_each(kernel, [&](const edf::TensorUse& tensor) {
    // Only a dry run has anything to note of memory that the device uses in place.
    if (!chip.device().has_host_memory() || launch_mode() == LaunchMode::Skip)
      return with_window(tensor, slots_,
                         [&](const Window& host) { return chip.mirrors().share(host, tensor.writable); });
    const edf::ByteRange bytes = tensor.bytes(slots_);
    BufferRef buffer = Buffer::over(&chip, bytes.begin, bytes.size(), tensor.cell_size, {});
    mark_all_defined(buffer.get());
    return buffer;
  });
}

HostArguments::HostArguments(ChipGroup& chips, const Kernel& kernel, const Arguments& given) : arguments_(given) {
  share_each(kernel, [&](const edf::TensorUse& tensor) {
    if (tensor.writable && chips.count() > 1)
      kernel.fail(cat("argument ", tensor.parameter + 1, " is the host's memory, which the ", chips.count(),
                      " chips of this context cannot all write; pass a tensor, or use a context of one chip"));
    return with_window(tensor, slots_,
                       [&](const Window& host) { return share_among(chips, host, tensor.writable).buffer; });
  });
}

}  // namespace vcc::detail
