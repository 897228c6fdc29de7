#include "runtime/chips/spread.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/context_state.hpp"
#include "runtime/copy.hpp"
#include "runtime/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// No memory is there. Indexing a view of several chips on the host then faults, where it could have reached just one.
constexpr VccAddress no_address = VccAddress{1} << 55;

BufferRef allocate_on(ContextState& chip, Index bytes, Index cell_size, const std::uint64_t* place) {
  return place != nullptr ? chip.arena().place(*place, static_cast<std::uint64_t>(bytes), cell_size)
                          : allocate_or_wait([&] { return Buffer::create(&chip, bytes, cell_size); });
}

// Gives one side of the boxes consecutive cells, in an order that sender and receiver both work out.
Index make_dense(std::vector<layout::Box>& boxes, Index layout::Box::* start, Index layout::Dimension::* stride) {
  Index cells = 0;
  for (layout::Box& box : boxes) {
    box.dimensions = layout::simplified(std::move(box.dimensions));
    box.*start = cells;
    Index inner = 1;
    for (auto dimension = box.dimensions.rbegin(); dimension != box.dimensions.rend(); ++dimension)
      (*dimension).*stride = std::exchange(inner, inner * dimension->extent);
    cells += inner;
  }
  return cells;
}

}  // namespace

bool Spread::is_unsure() const {
  return std::ranges::any_of(parts, [](const BufferRef& part) { return part.get()->is_unsure(); });
}

void Spread::set_unsure(bool unsure) const {
  for (const BufferRef& part : parts) part.get()->set_unsure(unsure);
}

BufferRef spread_buffer(ContextState& context, Spread spread, std::uint64_t bytes) {
  const Buffer& first = *spread.parts.front().get();
  BufferRef buffer = Buffer::over(&context, spread.partition.chips == 1 ? first.address() : no_address, bytes,
                                  first.cell_size(), [] {});
  buffer.get()->set_public_address(first.public_address());
  buffer.get()->set_spread(std::make_shared<Spread>(std::move(spread)));
  return buffer;
}

Allocation on_each_chip(ContextState& context, const std::function<BufferRef(ContextState& chip)>& make) {
  if (!context.chips().has_members()) return allocation_of(make(context));
  Spread spread{{context.chips().count()}, {}};
  for (ContextState* chip : context.chips().local()) spread.parts.push_back(make(*chip));
  const std::uint64_t bytes = spread.parts.front().get()->bytes();
  return allocation_of(spread_buffer(context, std::move(spread), bytes));
}

Allocation allocate(ContextState* context, Index cells, Index cell_size, const std::uint64_t* place) {
  if (context == nullptr)
    return allocation_of(allocate_or_wait([&] { return Buffer::create(nullptr, cells * cell_size, cell_size); }));
  const auto make = [&](ContextState& chip) { return allocate_on(chip, cells * cell_size, cell_size, place); };
  return on_each_chip(*context, std::ref(make));
}

Allocation allocate_spread(ContextState* context, const Window& tensor, const ChipMapping& chips,
                           const std::uint64_t* place, Index* strides, Index* origins) {
  const Form& form = *tensor.form;
  const layout::Shape whole{form, tensor.sizes, nullptr};
  const Index count = context->chips().count();
  Spread spread{chips.is_even ? layout::Partition::even(chips.form->names[0], whole, count)
                              : layout::Partition::of({*chips.form, chips.sizes, nullptr}, whole, count),
                {}};
  for (std::size_t axis = 0; axis < form.rank; ++axis) origins[axis] = spread.partition.tag_of(form.names[axis]);
  const std::vector<Index> sizes = spread.partition.part_sizes(form, tensor.sizes, origins);
  layout::check_sizes(form, sizes.data(), tensor.cell_size);
  const layout::Shape part{form, sizes.data(), nullptr};
  for (std::size_t digit = 0; digit < form.stride_count; ++digit) strides[digit] = part.stride(digit);
  for (ContextState* chip : context->chips().local())
    spread.parts.push_back(allocate_on(*chip, part.cells() * tensor.cell_size, tensor.cell_size, place));
  const std::uint64_t bytes = spread.parts.front().get()->bytes();
  return allocation_of(spread_buffer(*context, std::move(spread), bytes));
}

const layout::Partition& partition_of(const Buffer& buffer) {
  static const auto& one_chip = *new layout::Partition;
  return buffer.spread() != nullptr ? buffer.spread()->partition : one_chip;
}

Buffer& part_at(Buffer& buffer, std::size_t position) {
  return buffer.spread() != nullptr ? *buffer.spread()->parts[position].get() : buffer;
}

Index size_over_chips(const Buffer* buffer, const char* axis) {
  if (buffer == nullptr) throw Error("the tensor has no memory here: it was default-constructed or moved from");
  const layout::Partition& partition = partition_of(*buffer);
  return partition.tagged(partition.tag_of(axis)).size;
}

Allocation part_of(const Window& tensor, Index chip, const Form& form, Index* sizes, Index* origins) {
  const BufferRef buffer = share_buffer(tensor.buffer);
  const ChipGroup& chips = buffer.get()->context()->chips();
  if (chip < 0 || chip >= chips.count())
    throw Error(cat("there is no chip ", chip, ": the context has ", chips.count()));
  if (!chips.holds(chip)) throw Error(cat("chip ", chip, " is another rank; this one is ", chips.first()));
  std::copy_n(tensor.sizes, form.rank, sizes);
  std::copy_n(tensor.origins, form.rank, origins);
  partition_of(*buffer.get()).localise(chip, form, sizes, origins);
  return allocation_of(share_buffer(&part_at(*buffer.get(), static_cast<std::size_t>(chip - chips.first()))));
}

layout::SpreadShape spread_shape_of(const Window& window) {
  return {shape_of(window), window.origins, partition_of(*window.buffer)};
}

SpreadWindow::SpreadWindow(const Window& window, bool owns_padding)
    : buffer(share_buffer(window.buffer)),
      first_cell(static_cast<Index>(reinterpret_cast<VccAddress>(window.address) - window.buffer->address()) /
                 window.cell_size),
      held(layout::held_pieces(spread_shape_of(window))) {
  for (auto& piece : held)
    for (layout::Box& box : piece.second) box.from = box.to += first_cell;
  const std::vector<Index> sizes = partition().part_sizes(*window.form, window.sizes, window.origins);
  Window part = window;
  part.sizes = sizes.data();
  is_whole = detail::is_whole(part) && (owns_padding || !shape_of(part).has_spare_cells());
}

const std::vector<layout::Box>& SpreadWindow::cells_on(Index chip) const {
  static const auto& none = *new std::vector<layout::Box>;
  const Index holder = partition().holder(chip);
  const auto piece = held.find({holder, holder});
  return piece != held.end() ? piece->second : none;
}

BufferRef pack(Buffer& from, std::vector<layout::Box> boxes) {
  const Index cells = make_dense(boxes, &layout::Box::to, &layout::Dimension::to_stride);
  BufferRef message = Buffer::create(nullptr, cells * from.cell_size(), from.cell_size());
  if (cells == 0) message.get()->set_defined(Defined::All);
  copy_cells(from, *message.get(), std::move(boxes));
  return message;
}

void unpack(Buffer& message, Buffer& to, std::vector<layout::Box> boxes) {
  make_dense(boxes, &layout::Box::from, &layout::Dimension::from_stride);
  copy_cells(message, to, std::move(boxes));
}

}  // namespace vcc::detail
