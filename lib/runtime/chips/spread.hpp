// A tensor of all a context's chips: a buffer on each, behind one that has no memory.
#pragma once

#include <functional>
#include <vector>

#include "layout/partition.hpp"
#include "runtime/chips/group.hpp"

namespace vcc::detail {

struct Spread {
  Spread(ChipGroup& group, layout::Partition parted);

  std::shared_ptr<ChipGroup> chips;
  layout::Partition partition;
  std::vector<BufferRef> parts;  // of this process's chips, all with the same strides

  // The launch that left each copy of a part with a result of its own, until an all_reduce. Only queued work changes
  // it.
  const Kernel* partial_writer = nullptr;

  // Whether the copies of a part have to be compared before they are read as one.
  bool is_unsure() const;
  void set_unsure(bool unsure) const;
};

// `bytes` are those of a full part.
BufferRef spread_buffer(Spread spread, std::uint64_t bytes);

// Null for a buffer of the host, or of one chip.
Spread* spread_of(const Buffer& buffer);

// One chip for a buffer that is not spread.
const layout::Partition& partition_of(const Buffer& buffer);

// Of the chip at that position among the process's. A buffer that is not spread is its own only part.
Buffer& part_at(Buffer& buffer, std::size_t position);

// What copies and reductions keep of a window until they run.
struct SpreadWindow {
  explicit SpreadWindow(const Window& window, bool owns_padding = true);

  Spread* spread() const { return spread_of(*buffer.get()); }
  const layout::Partition& partition() const { return partition_of(*buffer.get()); }
  // The cells that this chip holds, from the start of its part.
  const std::vector<layout::Box>& cells_on(Index chip) const;

  BufferRef buffer;
  Index first_cell;
  layout::Pieces held;
  bool is_whole;
};

layout::SpreadShape spread_shape_of(const Window& window);

// A host buffer with the cells at the sources of the boxes, in a row; and the way from there to their targets.
BufferRef pack(Buffer& from, std::vector<layout::Box> boxes);
void unpack(Buffer& message, Buffer& to, std::vector<layout::Box> boxes);

// What `make` gives, or with several chips a buffer of the copies that it gives for each.
Allocation on_each_chip(ChipGroup& chips, const std::function<BufferRef(Chip&)>& make);

// Mirrors::share on each chip.
Allocation share_among(ChipGroup& chips, const Window& host, bool writable);

}  // namespace vcc::detail
