#include "runtime/copy/copy.hpp"

#include <vcc/detail/equivalence.hpp>

#include <algorithm>

#include "runtime/copy/strided_copy.hpp"
#include "runtime/copy/window.hpp"

namespace vcc::detail {

using layout::Box;

namespace {

bool has_same_sizes(const layout::Shape& from, const layout::Shape& to) {
  for (std::size_t axis = 0; axis < from.form.rank; ++axis)
    if (from.sizes[axis] != to.sizes[find_axis(to.form, from.form.names[axis])]) return false;
  return true;
}

}  // namespace

Copy::Side::Side(const Window& window, bool owns_padding)
    : buffer(share_buffer(window.buffer)),
      address(reinterpret_cast<VccAddress>(window.address)),
      whole(is_whole(window) && (owns_padding || !shape_of(window).has_spare_cells())),
      span(whole ? shape_of(window).cells() : shape_of(window).span()),
      bytes(static_cast<std::uint64_t>(span * window.cell_size)),
      first_cell(static_cast<Index>(address - window.buffer->address()) / window.cell_size) {}

Copy::Side::Side(Buffer& owner, std::vector<Box>& boxes, Index Box::* start, Index layout::Dimension::* stride)
    : buffer(share_buffer(&owner)), first_cell(std::ranges::min(boxes, {}, start).*start) {
  for (Box& box : boxes) {
    Index last = box.*start -= first_cell;
    for (const layout::Dimension& dimension : box.dimensions) last += (dimension.extent - 1) * dimension.*stride;
    span = std::max(span, last + 1);
  }
  address = owner.address() + static_cast<std::uint64_t>(first_cell * owner.cell_size());
  bytes = static_cast<std::uint64_t>(span * owner.cell_size());
  whole = static_cast<std::uint64_t>(layout::count_cells(boxes) * owner.cell_size()) == owner.bytes();
}

Copy::Copy(const Transfer& transfer)
    : from_(transfer.from, true), to_(transfer.to, transfer.owns_padding), cell_size_(transfer.to.cell_size) {
  const layout::Shape from = shape_of(transfer.from);
  const layout::Shape to = shape_of(transfer.to);
  if (from_.whole && to_.whole && has_same_sizes(from, to) &&
      (&from.form == &to.form || are_equivalent(from.form, to.form))) {
    boxes_.push_back({0, 0, {{to_.span, 1, 1}}});
    cells_ = to_.span;
    return;
  }
  boxes_ = layout::plan_copy(from, to);
  cells_ = layout::count_cells(boxes_);
  if (cells_ == to_.span) return;
  targets_ = layout::held_cells(to);
  if (layout::count_cells(targets_) == cells_) targets_.clear();
}

Copy::Copy(Buffer& from, Buffer& to, std::vector<Box> boxes)
    : from_(from, boxes, &Box::from, &layout::Dimension::from_stride),
      to_(to, boxes, &Box::to, &layout::Dimension::to_stride),
      cell_size_(to.cell_size()),
      boxes_(std::move(boxes)),
      cells_(layout::count_cells(boxes_)) {}

void Copy::perform() const {
  if (cells_ == 0 && targets_.empty()) return;
  move_cells();
  copy_history(*from_.buffer.get(), *to_.buffer.get(), to_.whole);
}

void Copy::move_cells() const {
  from_.buffer.get()->prepare();
  to_.buffer.get()->prepare();
  to_.buffer.get()->mark_written();
  if (cells_ != 0) copy_values();
  // A host's buffer is never tracked, since the program may write it unseen.
  if (to_.buffer.get()->owner() != nullptr)
    to_.buffer.get()->contents().track_copy(from_.buffer.get()->contents(), [this](const char* from, char* to) {
      fill_boxes(to + to_.first_cell, targets_, 0);
      copy_boxes(from + from_.first_cell, to + to_.first_cell, boxes_, 1);
    });
  copy_definedness();
}

// A host copy of everything from the side's first cell to its last.
Allocation Copy::staged(const Side& side, bool with_content) const {
  Allocation stage = allocate_on_host(side.span, cell_size_);
  if (!with_content) return stage;
  if (side.remote() != nullptr) {
    side.remote()->read(stage.address, side.address, side.bytes);
  } else {
    copy_boxes(side.pointer(), stage.address, {{0, 0, {{side.span, 1, 1}}}}, cell_size_, threads_);
  }
  return stage;
}

bool Copy::is_one_run() const {
  if (boxes_.size() != 1 || cells_ != from_.span || cells_ != to_.span) return false;
  const std::vector<layout::Dimension> loops = layout::simplified(boxes_[0].dimensions);
  return loops.size() == 1 && loops[0].from_stride == 1 && loops[0].to_stride == 1;
}

// False if the cells have to pass through the host.
bool Copy::copy_on_device() const {
  const Device& device = *to_.remote();
  const bool is_there = from_.remote() == &device;
  if (is_there && device.can_copy() && !from_.overlaps(to_) && is_one_run())
    return device.copy(to_.address, from_.address, to_.bytes), true;
  // What the host repeats, as a fill does, is sent once.
  const bool is_repeated = from_.remote() == nullptr && from_.span < cells_;
  if (!device.can_copy_strided() || !device.can_copy() || !(is_there || is_repeated)) return false;

  BufferRef stage;
  if (is_repeated || from_.overlaps(to_)) {
    try {
      stage = Buffer::create(to_.buffer.get()->memory(), static_cast<Index>(from_.bytes), 1);
    } catch (const OutOfMemory&) {
      return false;
    }
    is_there ? device.copy(stage.get()->address(), from_.address, from_.bytes)
             : device.write(stage.get()->address(), from_.pointer(), from_.bytes);
  }
  const VccAddress source = stage.get() != nullptr ? stage.get()->address() : from_.address;
  const auto bytes = [&](Index cells) { return static_cast<std::uint64_t>(cells * cell_size_); };
  for (const Box& box : boxes_) {
    std::vector<VccCopyLoop> loops;
    for (const auto [extent, from_stride, to_stride] : layout::simplified(box.dimensions))
      loops.push_back({static_cast<std::uint64_t>(extent), bytes(from_stride), bytes(to_stride)});
    if (box.cells() != 0) device.copy_strided(to_.address + bytes(box.to), source + bytes(box.from), bytes(1), loops);
  }
  return true;
}

void Copy::copy_values() const {
  if (from_.remote() != nullptr && to_.remote() == nullptr && is_one_run())
    return from_.remote()->read(to_.pointer(), from_.address, from_.bytes);
  if (to_.remote() != nullptr && copy_on_device()) return;

  const Allocation source =
      from_.remote() != nullptr || from_.overlaps(to_) ? staged(from_, true) : Allocation{{}, from_.pointer()};
  if (to_.remote() == nullptr) return copy_boxes(source.address, to_.pointer(), boxes_, cell_size_, threads_);
  if (is_one_run()) return to_.remote()->write(to_.address, source.address, to_.bytes);

  // The gaps between a view's cells have to come back unchanged.
  const Allocation target = staged(to_, to_.span != cells_ && !to_.whole);
  copy_boxes(source.address, target.address, boxes_, cell_size_, threads_);
  to_.remote()->write(to_.address, target.address, to_.bytes);
}

void Copy::copy_definedness() const {
  const Buffer& from = *from_.buffer.get();
  Buffer& to = *to_.buffer.get();
  // Taken first, since both may be one buffer.
  const Defined state = from.contents().defined();
  std::vector<char> mask;
  if (state == Defined::Some)
    mask.assign(from.contents().mask().begin() + from_.first_cell,
                from.contents().mask().begin() + from_.first_cell + from_.span);

  if (to_.whole && targets_.empty() && state != Defined::Some) return to.contents().set_defined(state);
  if (!targets_.empty() && to.contents().defined() != Defined::None)
    fill_boxes(to.contents().editable_mask().data() + to_.first_cell, targets_, 0);
  if (state == Defined::Some) {
    copy_boxes(mask.data(), to.contents().editable_mask().data() + to_.first_cell, boxes_, 1);
  } else if (state != to.contents().defined()) {
    fill_boxes(to.contents().editable_mask().data() + to_.first_cell, boxes_, state == Defined::All ? 1 : 0);
  }
}

unsigned Copy::count_threads() const {
  const Owner* owner = (to_.buffer.get()->owner() != nullptr ? to_ : from_).buffer.get()->owner();
  return owner != nullptr ? owner->settings().threads : 1;
}

void copy_cells(Buffer& from, Buffer& to, std::vector<Box> boxes) {
  std::erase_if(boxes, [](const Box& box) { return box.cells() == 0; });
  if (!boxes.empty()) Copy(from, to, std::move(boxes)).move_cells();
}

void copy_history(const Buffer& from, Buffer& to, bool whole) {
  const edf::KernelName* writer = from.history().skipped_writer();
  to.set_history(writer != nullptr || whole ? writer : to.history().skipped_writer(),
                 from.history().is_suspect() || (!whole && to.history().is_suspect()));
  if (to.owner() != nullptr || !from.history().is_suspect()) return;
  note_skipped_data_on_host();
  if (writer != nullptr) warn_of_skipped_data(*writer);
}

}  // namespace vcc::detail
