#include "runtime/chips/spread.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/copy/copy.hpp"
#include "runtime/copy/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// No memory is there. Indexing a view of several chips on the host then faults, where it could have reached just one.
constexpr VccAddress no_address = VccAddress{1} << 55;

class SpreadBuffer final : public Buffer {
 public:
  SpreadBuffer(Spread given, const Buffer& first, std::uint64_t bytes)
      : Buffer(&given.chips->owner_of_tensors(), nullptr, given.partition.chips == 1 ? first.address() : no_address,
               bytes, first.cell_size()),
        spread(std::move(given)) {
    set_public_address(first.public_address());
  }

  mutable Spread spread;
};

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
  return std::ranges::any_of(parts, [](const BufferRef& part) { return part.get()->contents().is_unsure(); });
}

void Spread::set_unsure(bool unsure) const {
  for (const BufferRef& part : parts) part.get()->contents().set_unsure(unsure);
}

Spread::Spread(ChipGroup& group, layout::Partition parted)
    : chips(std::static_pointer_cast<ChipGroup>(group.shared_from_this())), partition(std::move(parted)) {}

BufferRef spread_buffer(Spread spread, std::uint64_t bytes) {
  const Buffer& first = *spread.parts.front().get();
  return BufferRef::adopt(new SpreadBuffer(std::move(spread), first, bytes));
}

Spread* spread_of(const Buffer& buffer) {
  const bool is_spread = buffer.owner() != nullptr && buffer.memory() == nullptr;
  return is_spread ? &static_cast<const SpreadBuffer&>(buffer).spread : nullptr;
}

const layout::Partition& partition_of(const Buffer& buffer) {
  static const auto& one_chip = *new layout::Partition;
  return spread_of(buffer) != nullptr ? spread_of(buffer)->partition : one_chip;
}

Buffer& part_at(Buffer& buffer, std::size_t position) {
  return spread_of(buffer) != nullptr ? *spread_of(buffer)->parts[position].get() : buffer;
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
  if (cells == 0) message.get()->contents().set_defined(Defined::All);
  copy_cells(from, *message.get(), std::move(boxes));
  return message;
}

void unpack(Buffer& message, Buffer& to, std::vector<layout::Box> boxes) {
  make_dense(boxes, &layout::Box::from, &layout::Dimension::from_stride);
  copy_cells(message, to, std::move(boxes));
}

Allocation on_each_chip(ChipGroup& chips, const std::function<BufferRef(Chip&)>& make) {
  if (chips.is_single()) return allocation_of(make(*chips.local().front()));
  Spread spread(chips, {chips.count()});
  for (const std::shared_ptr<Chip>& chip : chips.local()) spread.parts.push_back(make(*chip));
  const std::uint64_t bytes = spread.parts.front().get()->bytes();
  return allocation_of(spread_buffer(std::move(spread), bytes));
}

Allocation share_among(ChipGroup& chips, const Window& host, bool writable) {
  return on_each_chip(chips, [&](Chip& chip) {
    BufferRef shared = chip.mirrors().share(host, writable);
    shared.get()->contents().set_unsure(chips.link() != nullptr);
    return shared;
  });
}

}  // namespace vcc::detail
