// Makes a context's tensors, and takes them apart by chip.
#include <algorithm>

#include "runtime/chips/all_reduce.hpp"
#include "runtime/chips/spread.hpp"
#include "runtime/context.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

BufferRef allocate_on(Chip& chip, Index bytes, Index cell_size, const std::uint64_t* place) {
  return place != nullptr ? chip.arena().place(*place, static_cast<std::uint64_t>(bytes), cell_size)
                          : allocate_or_wait([&] { return Buffer::create(&chip, bytes, cell_size); });
}

}  // namespace

Allocation allocate(ContextState* context, Index cells, Index cell_size, const std::uint64_t* place) {
  if (context == nullptr) return allocate_on_host(cells, cell_size);
  return on_each_chip(*context->chips,
                      [&](Chip& chip) { return allocate_on(chip, cells * cell_size, cell_size, place); });
}

Allocation adopt(ContextState* context, void* memory, Index cells, Index cell_size, Index alignment, Lender lender) {
  if (context != nullptr && !context->chips->is_single())
    throw Error("a device's memory can be borrowed only by a context of one chip");
  return adopt_on(context != nullptr ? context->chips->local().front().get() : nullptr, memory, cells, cell_size,
                  alignment, lender);
}

Allocation allocate_spread(ContextState* context, const Window& tensor, const ChipMapping& chips,
                           const std::uint64_t* place, Index* strides, Index* origins) {
  const Form& form = *tensor.form;
  const layout::Shape whole{form, tensor.sizes, nullptr};
  const Index count = context->chips->count();
  Spread spread(*context->chips, chips.is_even
                                     ? layout::Partition::even(chips.form->names[0], whole, count)
                                     : layout::Partition::of({*chips.form, chips.sizes, nullptr}, whole, count));
  for (std::size_t axis = 0; axis < form.rank; ++axis) origins[axis] = spread.partition.tag_of(form.names[axis]);
  const std::vector<Index> sizes = spread.partition.part_sizes(form, tensor.sizes, origins);
  layout::check_sizes(form, sizes.data(), tensor.cell_size);
  const layout::Shape part{form, sizes.data(), nullptr};
  for (std::size_t digit = 0; digit < form.stride_count; ++digit) strides[digit] = part.stride(digit);
  for (const std::shared_ptr<Chip>& chip : context->chips->local())
    spread.parts.push_back(allocate_on(*chip, part.cells() * tensor.cell_size, tensor.cell_size, place));
  const std::uint64_t bytes = spread.parts.front().get()->bytes();
  return allocation_of(spread_buffer(std::move(spread), bytes));
}

Allocation share(ContextState* context, const Window& host, bool writable) {
  if (writable && context->chips->count() > 1)
    throw Error(cat("the ", context->chips->count(),
                    " chips of this context cannot all write one host's memory; use to_hbm, or share const memory"));
  return share_among(*context->chips, host, writable);
}

Index size_over_chips(const Buffer* buffer, const char* axis) {
  if (buffer == nullptr) throw Error("the tensor has no memory here: it was default-constructed or moved from");
  const layout::Partition& partition = partition_of(*buffer);
  return partition.tagged(partition.tag_of(axis)).size;
}

Allocation part_of(const Window& tensor, Index chip, const Form& form, Index* sizes, Index* origins) {
  const BufferRef buffer = share_buffer(tensor.buffer);
  const Spread* spread = spread_of(*buffer.get());
  const Index count = spread != nullptr ? spread->chips->count() : 1;
  const Index first = spread != nullptr ? spread->chips->first() : 0;
  if (chip < 0 || chip >= count) throw Error(cat("there is no chip ", chip, ": the context has ", count));
  if (spread != nullptr && !spread->chips->holds(chip))
    throw Error(cat("chip ", chip, " is another rank; this one is ", first));
  std::copy_n(tensor.sizes, form.rank, sizes);
  std::copy_n(tensor.origins, form.rank, origins);
  partition_of(*buffer.get()).localise(chip, form, sizes, origins);
  return allocation_of(share_buffer(&part_at(*buffer.get(), static_cast<std::size_t>(chip - first))));
}

Task* queue_all_reduce(ContextState* context, const Window& tensor, const char* element, Reduce operation) {
  return queue_all_reduce(*context->chips, tensor, element, operation);
}

}  // namespace vcc::detail
