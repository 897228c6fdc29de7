#include "runtime/buffer.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/context_state.hpp"
#include "runtime/modes.hpp"
#include "support/text.hpp"

namespace vcc::detail {

namespace {

std::atomic<std::uint64_t> all_dropped_bytes;

Pool& pool_of(ContextState* context) { return context != nullptr ? context->pool() : Pool::host(); }

}  // namespace

// An empty tensor still gets memory, so that its address names it.
BufferRef Buffer::create(ContextState* context, Index bytes, Index cell_size) {
  const auto size = static_cast<std::uint64_t>(std::max(bytes, cell_size));
  const Pool::Block block = pool_of(context).take(size);
  auto* buffer = new Buffer(context, block.address, size, cell_size);
  buffer->block_ = block;
  return BufferRef::adopt(buffer);
}

BufferRef Buffer::over(ContextState* context, VccAddress address, std::uint64_t bytes, Index cell_size,
                       std::function<void()> give_back) {
  auto* buffer = new Buffer(context, address, bytes, cell_size);
  buffer->give_back_ = std::move(give_back);
  return BufferRef::adopt(buffer);
}

Buffer::Buffer(ContextState* context, VccAddress address, std::uint64_t bytes, Index cell_size)
    : context_(context != nullptr ? context->shared_from_this() : nullptr),
      bytes_(bytes),
      cell_size_(cell_size),
      address_(address),
      public_address_(address) {}

Buffer::~Buffer() {
  set_dropped(false);
  if (give_back_) {
    give_back_();
  } else {
    pool_of(context()).give_back(block_);
  }
}

std::uint64_t Buffer::dropped_bytes() { return all_dropped_bytes.load(std::memory_order_relaxed); }

void Buffer::set_dropped(bool dropped) {
  if (is_dropped_.load(std::memory_order_relaxed) == dropped || is_dropped_.exchange(dropped) == dropped) return;
  dropped ? all_dropped_bytes += bytes_ : all_dropped_bytes -= bytes_;
}

void Buffer::prepare() const {
  if (host_.get() != nullptr && remote_device() != nullptr) context_->mirrors().prepare(*this);
}

void Buffer::mark_written() {
  set_unsure(true);
  if (host_.get() != nullptr && remote_device() != nullptr) context_->mirrors().mark_written(*this);
}

void Buffer::set_history(const Kernel* skipped_writer, bool suspect) {
  skipped_writer_.store(skipped_writer, std::memory_order_relaxed);
  suspect_.store(suspect, std::memory_order_relaxed);
  if (host_.get() == nullptr) return;
  // The program reads shared memory with no readback.
  host_.get()->set_history(nullptr, suspect);
  if (suspect) note_skipped_data_on_host();
  if (skipped_writer != nullptr) context_->skipped_sharer = skipped_writer;
}

const Device* Buffer::remote_device() const {
  return context_ && !context_->device().has_host_memory() ? &context_->device() : nullptr;
}

std::vector<char>& Buffer::editable_mask() {
  if (defined() != Defined::Some)
    mask_.assign(bytes_ / static_cast<std::uint64_t>(cell_size_), defined() == Defined::All ? 1 : 0);
  set_defined(Defined::Some);
  return mask_;
}

BufferRef share_buffer(Buffer* buffer) {
  if (buffer == nullptr) throw Error("the tensor has no memory: it was default-constructed or moved from");
  retain(buffer);
  return BufferRef::adopt(buffer);
}

void retain(Buffer* buffer) noexcept {
  // A kernel may return a tensor that was moved into it.
  buffer->set_dropped(false);
  buffer->references_.fetch_add(1, std::memory_order_relaxed);
}

void release(Buffer* buffer) noexcept {
  const long queued = buffer->queued_references_.load(std::memory_order_relaxed);
  if (queued != 0 && buffer->references_.load(std::memory_order_relaxed) == queued + 1) buffer->set_dropped(true);
  if (buffer->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete buffer;
}

Allocation allocation_of(BufferRef buffer) {
  void* address = first_cell(buffer.get());
  return {std::move(buffer), address};
}

Allocation adopt(void* memory, Index cells, Index cell_size, Lender lender) {
  // An empty vector or span may have no address at all.
  const BufferRef stand_in = cells == 0 ? Buffer::create(nullptr, 0, cell_size) : BufferRef();
  const VccAddress address = cells == 0 ? stand_in.get()->address() : reinterpret_cast<VccAddress>(memory);
  if (address == 0 || address % static_cast<std::uint64_t>(cell_size) != 0)
    throw Error(cat("the memory is null, or not aligned to its cells' ", cell_size, " bytes"));
  BufferRef buffer =
      Buffer::over(nullptr, address, static_cast<std::uint64_t>(cells * cell_size), cell_size, [lender, stand_in] {
        if (lender.release != nullptr) lender.release(lender.state);
      });
  buffer.get()->set_defined(Defined::All);
  return allocation_of(std::move(buffer));
}

void* first_cell(const Buffer* buffer) { return reinterpret_cast<void*>(buffer->address()); }

std::uint64_t public_address(const Buffer* buffer) { return buffer->public_address(); }

void mark_all_defined(Buffer* buffer) { buffer->set_defined(Defined::All); }

void mark_defined(Buffer* buffer, Index cell) {
  if (buffer->defined() != Defined::All) buffer->editable_mask()[static_cast<std::size_t>(cell)] = 1;
}

}  // namespace vcc::detail
