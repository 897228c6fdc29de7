#include "runtime/buffer.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/context_state.hpp"
#include "support/host_memory.hpp"

namespace vcc::detail {

// An empty tensor still gets memory, so that its address names it.
BufferRef Buffer::create(ContextState* context, Index bytes, Index cell_size) {
  return BufferRef::adopt(new Buffer(context, static_cast<std::uint64_t>(std::max(bytes, cell_size)), cell_size));
}

Buffer::Buffer(ContextState* context, std::uint64_t bytes, Index cell_size)
    : context_(context != nullptr ? context->shared_from_this() : nullptr),
      bytes_(bytes),
      cell_size_(cell_size),
      address_(context != nullptr ? context->device().allocate(bytes)
                                  : reinterpret_cast<VccAddress>(allocate_host_memory(bytes))) {}

Buffer::~Buffer() {
  if (context_) {
    context_->device().free(address_, bytes_);
  } else {
    free_host_memory(reinterpret_cast<void*>(address_), bytes_);
  }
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

void retain(Buffer* buffer) noexcept { buffer->references_.fetch_add(1, std::memory_order_relaxed); }

void release(Buffer* buffer) noexcept {
  if (buffer->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete buffer;
}

Allocation allocate(ContextState* context, Index cells, Index cell_size) {
  BufferRef buffer = Buffer::create(context, cells * cell_size, cell_size);
  void* address = reinterpret_cast<void*>(buffer.get()->address());
  return {std::move(buffer), address};
}

void mark_all_defined(Buffer* buffer) { buffer->set_defined(Defined::All); }

void mark_defined(Buffer* buffer, Index cell) { buffer->editable_mask()[static_cast<std::size_t>(cell)] = 1; }

bool is_defined(const Buffer* buffer, Index cell) {
  if (buffer->defined() != Defined::Some) return buffer->defined() == Defined::All;
  return buffer->mask()[static_cast<std::size_t>(cell)] != 0;
}

}  // namespace vcc::detail
