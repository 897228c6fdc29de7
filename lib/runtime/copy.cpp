// Copies between tensors, wherever each one lives.
#include "runtime/copy.hpp"

#include <vcc/detail/equivalence.hpp>
#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/checker_written.hpp"
#include "runtime/chips/spread_copy.hpp"
#include "runtime/context_state.hpp"
#include "runtime/modes.hpp"
#include "runtime/strided_copy.hpp"
#include "runtime/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

using layout::Box;

// Larger copies go to the queue's thread.
constexpr Index small_copy_bytes = Index{256} << 10;

struct Side {
  Side(const Window& window, bool owns_padding)
      : buffer(share_buffer(window.buffer)),
        address(reinterpret_cast<VccAddress>(window.address)),
        whole(is_whole(window) && (owns_padding || !shape_of(window).has_spare_cells())),
        span(whole ? shape_of(window).cells() : shape_of(window).span()),
        bytes(static_cast<std::uint64_t>(span * window.cell_size)),
        first_cell(static_cast<Index>(address - window.buffer->address()) / window.cell_size) {}

  // The cells that one side of the boxes reaches. Their offsets then count from the first of those.
  Side(Buffer& owner, std::vector<Box>& boxes, Index Box::* start, Index layout::Dimension::* stride)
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

  BufferRef buffer;
  VccAddress address;
  bool whole;
  Index span = 0;  // cells from its first to its last
  std::uint64_t bytes;
  Index first_cell;

  void* pointer() const { return reinterpret_cast<void*>(address); }
  const Device* remote() const { return buffer.get()->remote_device(); }
  bool overlaps(const Side& other) const {
    return remote() == other.remote() && address < other.address + other.bytes && other.address < address + bytes;
  }
};

class Copy {
 public:
  explicit Copy(const Transfer& transfer)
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

  Copy(Buffer& from, Buffer& to, std::vector<Box> boxes)
      : from_(from, boxes, &Box::from, &layout::Dimension::from_stride),
        to_(to, boxes, &Box::to, &layout::Dimension::to_stride),
        cell_size_(to.cell_size()),
        boxes_(std::move(boxes)),
        cells_(layout::count_cells(boxes_)) {}

  Index bytes() const { return cells_ * cell_size_; }

  void perform() const {
    if (cells_ == 0 && targets_.empty()) return;
    move_cells();
    copy_history(*from_.buffer.get(), *to_.buffer.get(), to_.whole);
  }

  void move_cells() const {
    from_.buffer.get()->prepare();
    to_.buffer.get()->prepare();
    to_.buffer.get()->mark_written();
    if (cells_ != 0) copy_values();
    track_copy(*from_.buffer.get(), *to_.buffer.get(), [this](const char* from, char* to) {
      fill_boxes(to + to_.first_cell, targets_, 0);
      copy_boxes(from + from_.first_cell, to + to_.first_cell, boxes_, 1);
    });
    copy_definedness();
  }

 private:
  static bool has_same_sizes(const layout::Shape& from, const layout::Shape& to) {
    for (std::size_t axis = 0; axis < from.form.rank; ++axis)
      if (from.sizes[axis] != to.sizes[find_axis(to.form, from.form.names[axis])]) return false;
    return true;
  }

  // A host copy of everything from the side's first cell to its last.
  Allocation staged(const Side& side, bool with_content) const {
    Allocation stage = allocate(nullptr, side.span, cell_size_);
    if (!with_content) return stage;
    if (side.remote() != nullptr) {
      side.remote()->read(stage.address, side.address, side.bytes);
    } else {
      copy_boxes(side.pointer(), stage.address, {{0, 0, {{side.span, 1, 1}}}}, cell_size_, threads_);
    }
    return stage;
  }

  bool is_one_run() const {
    if (boxes_.size() != 1 || cells_ != from_.span || cells_ != to_.span) return false;
    const std::vector<layout::Dimension> loops = layout::simplified(boxes_[0].dimensions);
    return loops.size() == 1 && loops[0].from_stride == 1 && loops[0].to_stride == 1;
  }

  void copy_values() const {
    if (from_.remote() != nullptr && to_.remote() == nullptr && is_one_run())
      return from_.remote()->read(to_.pointer(), from_.address, from_.bytes);
    if (from_.remote() != nullptr && from_.remote() == to_.remote() && to_.remote()->can_copy() &&
        !from_.overlaps(to_) && is_one_run())
      return to_.remote()->copy(to_.address, from_.address, to_.bytes);

    const Allocation source =
        from_.remote() != nullptr || from_.overlaps(to_) ? staged(from_, true) : Allocation{{}, from_.pointer()};
    if (to_.remote() == nullptr) return copy_boxes(source.address, to_.pointer(), boxes_, cell_size_, threads_);
    if (is_one_run()) return to_.remote()->write(to_.address, source.address, to_.bytes);

    // The gaps between a view's cells have to come back unchanged.
    const Allocation target = staged(to_, to_.span != cells_ && !to_.whole);
    copy_boxes(source.address, target.address, boxes_, cell_size_, threads_);
    to_.remote()->write(to_.address, target.address, to_.bytes);
  }

  void copy_definedness() const {
    const Buffer& from = *from_.buffer.get();
    Buffer& to = *to_.buffer.get();
    // Taken first, since both may be one buffer.
    const Defined state = from.defined();
    std::vector<char> mask;
    if (state == Defined::Some)
      mask.assign(from.mask().begin() + from_.first_cell, from.mask().begin() + from_.first_cell + from_.span);

    if (to_.whole && targets_.empty() && state != Defined::Some) return to.set_defined(state);
    if (!targets_.empty() && to.defined() != Defined::None)
      fill_boxes(to.editable_mask().data() + to_.first_cell, targets_, 0);
    if (state == Defined::Some) {
      copy_boxes(mask.data(), to.editable_mask().data() + to_.first_cell, boxes_, 1);
    } else if (state != to.defined()) {
      fill_boxes(to.editable_mask().data() + to_.first_cell, boxes_, state == Defined::All ? 1 : 0);
    }
  }

  unsigned count_threads() const {
    const ContextState* context = (to_.buffer.get()->context() != nullptr ? to_ : from_).buffer.get()->context();
    return context != nullptr ? context->settings().threads : 1;
  }

  Side from_;
  Side to_;
  Index cell_size_;
  unsigned threads_ = count_threads();
  std::vector<Box> boxes_;
  Index cells_ = 0;
  std::vector<Box> targets_;  // all of the target's cells, if the source has no value for some
};

// Where a copy goes from and to. Null is the host. The copy's buffers keep these alive.
struct Route {
  explicit Route(const Transfer& transfer) : from(transfer.from.buffer->context()), to(transfer.to.buffer->context()) {}

  template <class AnyCopy>
  void perform(AnyCopy copy) const {
    const ContextState* context = to != nullptr ? to : from;
    const auto name = [](const ContextState* side) { return side != nullptr ? side->name() : "host"; };
    profiled(
        context != nullptr ? context->profile() : nullptr, Activity::Copy, [&] { copy.perform(); },
        [&](edf::Json& details) {
          details["bytes"] = copy.bytes();
          return cat("copy ", name(from), " to ", name(to));
        });
  }

  const ContextState* from;
  const ContextState* to;
};

template <class AnyCopy>
class CopyTask final : public Task {
 public:
  CopyTask(AnyCopy copy, Route route, const Window* result) : copy_(std::move(copy)), route_(route) {
    if (result == nullptr) return;
    results_.push_back({static_cast<Index>(reinterpret_cast<VccAddress>(result->address))});
    for (const Index size : std::span(result->sizes, result->form->rank)) results_.push_back({size});
    for (const Index stride : std::span(result->strides, result->form->stride_count)) results_.push_back({stride});
    results_.resize(results_.size() + result->form->rank);  // its origins
    result_buffers_.push_back(share_buffer(result->buffer));
  }

 private:
  void run() override { route_.perform(std::move(copy_)); }

  AnyCopy copy_;
  Route route_;
};

bool is_spread(const Transfer& transfer) {
  return std::ranges::any_of(std::array{transfer.from.buffer, transfer.to.buffer},
                             [](const Buffer* buffer) { return buffer != nullptr && buffer->spread() != nullptr; });
}

// Work among ranks has to stay in the order of their context, `ranks`, and waits for them.
template <class AnyCopy>
Task* submit(AnyCopy copy, const Transfer& transfer, ContextState* context, ContextState* ranks) {
  const bool readback = context == nullptr;
  if (readback) context = transfer.from.buffer->context();
  // A view of a HostTensor has none.
  const bool on_host = context == nullptr;
  if (on_host) context = &ContextState::implicit(true);
  Queue& queue = (ranks != nullptr ? ranks : context)->queue();

  // Another context's queue cannot be ordered against this one. So it is emptied first, and the copy ends here.
  bool foreign = false;
  for (ContextState* owner : {context, transfer.from.buffer->context(), transfer.to.buffer->context()}) {
    if (owner == nullptr || &owner->queue() == &queue) continue;
    owner->queue().sync();
    foreign = true;
  }
  const Work work = copy.bytes() <= small_copy_bytes && ranks == nullptr ? Work::Small : Work::Large;
  return queue.submit(
      std::make_unique<CopyTask<AnyCopy>>(std::move(copy), Route(transfer), readback ? &transfer.to : nullptr),
      foreign || on_host ? Work::Blocking : work, std::array{transfer.from.buffer, transfer.to.buffer});
}

}  // namespace

void copy_cells(Buffer& from, Buffer& to, std::vector<Box> boxes) {
  std::erase_if(boxes, [](const Box& box) { return box.cells() == 0; });
  if (!boxes.empty()) Copy(from, to, std::move(boxes)).move_cells();
}

void copy_history(const Buffer& from, Buffer& to, bool whole) {
  const Kernel* writer = from.skipped_writer();
  to.set_history(writer != nullptr || whole ? writer : to.skipped_writer(),
                 from.is_suspect() || (!whole && to.is_suspect()));
  if (to.context() != nullptr || !from.is_suspect()) return;
  note_skipped_data_on_host();
  if (writer != nullptr) warn_of_skipped_data(*writer);
}

void copy_now(const Transfer& transfer) {
  // Each checks its buffers before the route reads them.
  const auto perform = [&](auto copy) { Route(transfer).perform(std::move(copy)); };
  is_spread(transfer) ? perform(SpreadCopy(transfer, false)) : perform(Copy(transfer));
}

Task* queue_copy(ContextState* context, const Transfer& transfer) {
  if (!is_spread(transfer)) return submit(Copy(transfer), transfer, context, nullptr);
  SpreadCopy copy(transfer, true);
  ContextState* ranks = copy.ranks();
  return submit(std::move(copy), transfer, context, ranks);
}

}  // namespace vcc::detail
