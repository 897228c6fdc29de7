// Copies between tensors, wherever each one lives.
#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>

#include "runtime/buffer.hpp"
#include "runtime/context_state.hpp"
#include "runtime/modes.hpp"
#include "runtime/strided_copy.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// Larger copies go to the queue's thread.
constexpr Index small_copy_bytes = Index{256} << 10;

class Copy {
 public:
  explicit Copy(const Transfer& transfer)
      : from_{share_buffer(transfer.from.buffer), reinterpret_cast<VccAddress>(transfer.from.address)},
        to_{share_buffer(transfer.to.buffer), reinterpret_cast<VccAddress>(transfer.to.address)},
        cell_size_(transfer.cell_size) {
    for (std::size_t axis = 0; axis < transfer.extents.size(); ++axis) {
      const Dimension& dimension = dimensions_.emplace_back(
          Dimension{transfer.extents[axis], transfer.from.strides[axis], transfer.to.strides[axis]});
      cells_ *= dimension.extent;
      from_.span += (dimension.extent - 1) * dimension.from_stride;
      to_.span += (dimension.extent - 1) * dimension.to_stride;
    }
  }

  Index bytes() const { return cells_ * cell_size_; }

  void perform() const {
    if (cells_ == 0) return;
    copy_values();
    copy_definedness();
    copy_history();
  }

 private:
  struct Side {
    BufferRef buffer;
    VccAddress address;
    Index span = 1;  // cells from its first to its last

    void* pointer() const { return reinterpret_cast<void*>(address); }
    const Device* remote() const { return buffer.get()->remote_device(); }
  };

  std::uint64_t span_bytes(const Side& side) const { return static_cast<std::uint64_t>(side.span * cell_size_); }
  Index first_cell(const Side& side) const {
    return static_cast<Index>(side.address - side.buffer.get()->address()) / cell_size_;
  }

  // A host copy of everything from the side's first cell to its last.
  Allocation staged(const Side& side, bool with_content) const {
    Allocation stage = allocate(nullptr, side.span, cell_size_);
    if (!with_content) return stage;
    if (side.remote() != nullptr) {
      side.remote()->read(stage.address, side.address, span_bytes(side));
    } else {
      std::memcpy(stage.address, side.pointer(), span_bytes(side));
    }
    return stage;
  }

  void copy_values() const {
    const std::vector<Dimension> runs = simplified(dimensions_);
    const bool plain = runs.size() == 1 && runs[0].from_stride == 1 && runs[0].to_stride == 1;
    if (plain && from_.remote() != nullptr && to_.remote() == nullptr)
      return from_.remote()->read(to_.pointer(), from_.address, span_bytes(from_));

    const bool overlapping = from_.buffer.get() == to_.buffer.get() && from_.address < to_.address + span_bytes(to_) &&
                             to_.address < from_.address + span_bytes(from_);
    const Allocation source =
        from_.remote() != nullptr || overlapping ? staged(from_, true) : Allocation{{}, from_.pointer()};
    if (to_.remote() == nullptr) return strided_copy(source.address, to_.pointer(), runs, cell_size_);
    if (plain) return to_.remote()->write(to_.address, source.address, span_bytes(to_));

    // The gaps between the target's cells have to come back unchanged.
    const Allocation target = staged(to_, to_.span != cells_);
    strided_copy(source.address, target.address, runs, cell_size_);
    to_.remote()->write(to_.address, target.address, span_bytes(to_));
  }

  void copy_definedness() const {
    const Buffer& from = *from_.buffer.get();
    Buffer& to = *to_.buffer.get();
    if (from.defined() == Defined::Some) {
      const std::vector<char> mask = from.mask();  // a copy, since both may be one buffer
      strided_copy(mask.data() + first_cell(from_), to.editable_mask().data() + first_cell(to_), dimensions_, 1);
    } else if (static_cast<std::uint64_t>(bytes()) == to.bytes() || from.defined() == to.defined()) {
      to.set_defined(from.defined());
    } else {
      const char flag = from.defined() == Defined::All ? 1 : 0;
      std::vector<Dimension> repeated = dimensions_;
      for (Dimension& dimension : repeated) dimension.from_stride = 0;
      strided_copy(&flag, to.editable_mask().data() + first_cell(to_), repeated, 1);
    }
  }

  void copy_history() const {
    const Buffer& from = *from_.buffer.get();
    Buffer& to = *to_.buffer.get();
    const bool whole = static_cast<std::uint64_t>(bytes()) == to.bytes();
    const Kernel* writer = from.skipped_writer();
    to.set_history(writer != nullptr || whole ? writer : to.skipped_writer(),
                   from.is_suspect() || (!whole && to.is_suspect()));
    if (to.context() != nullptr || !from.is_suspect()) return;
    note_skipped_data_on_host();
    if (writer != nullptr)
      warn_once("dry run", cat("a tensor is read back that ", writer->name.qualified(),
                               " would have written, but a dry run skipped that launch"));
  }

  Side from_;
  Side to_;
  Index cell_size_;
  Index cells_ = 1;
  std::vector<Dimension> dimensions_;
};

class CopyTask final : public Task {
 public:
  CopyTask(Copy copy, const Transfer& transfer, bool gives_target) : copy_(std::move(copy)) {
    if (!gives_target) return;
    results_.push_back({static_cast<Index>(reinterpret_cast<VccAddress>(transfer.to.address))});
    for (const Index extent : transfer.extents) results_.push_back({extent});
    for (const Index stride : std::span(transfer.to.strides, transfer.extents.size())) results_.push_back({stride});
    result_buffers_.push_back(share_buffer(transfer.to.buffer));
  }

 private:
  void run() override { Copy(std::move(copy_)).perform(); }

  Copy copy_;
};

}  // namespace

void copy_now(const Transfer& transfer) { Copy(transfer).perform(); }

Task* queue_copy(ContextState* context, const Transfer& transfer) {
  Copy copy(transfer);
  const bool readback = context == nullptr;
  if (readback) context = transfer.from.buffer->context();

  // Another context's queue cannot be ordered against this one. So it is emptied first, and the copy ends here.
  bool foreign = false;
  for (ContextState* owner : {transfer.from.buffer->context(), transfer.to.buffer->context()}) {
    if (owner == nullptr || owner == context) continue;
    owner->queue().sync();
    foreign = true;
  }
  const Work work = copy.bytes() <= small_copy_bytes ? Work::Small : Work::Large;
  return context->queue().submit(std::make_unique<CopyTask>(std::move(copy), transfer, readback),
                                 foreign ? Work::Blocking : work);
}

}  // namespace vcc::detail
