#include "runtime/memory/buffer.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

constexpr std::uint64_t pool_alignment = 64;
constexpr std::uint64_t widest_alignment = 4096;

Pool& pool_of(DeviceMemory* memory) { return memory != nullptr ? memory->pool() : Pool::host(); }

}  // namespace

// An empty tensor still gets memory, so that its address names it.
BufferRef Buffer::create(DeviceMemory* memory, Index bytes, Index cell_size) {
  const auto size = static_cast<std::uint64_t>(std::max(bytes, cell_size));
  // A cell's alignment divides its size.
  const auto alignment = std::min(static_cast<std::uint64_t>(cell_size & -cell_size), widest_alignment);
  const Pool::Block block = pool_of(memory).take(alignment > pool_alignment ? size + alignment : size);
  const VccAddress address = alignment > pool_alignment ? (block.address + alignment - 1) & -alignment : block.address;
  auto* buffer = new Buffer(memory, memory, address, size, cell_size);
  buffer->block_ = block;
  return BufferRef::adopt(buffer);
}

BufferRef Buffer::over(DeviceMemory* memory, VccAddress address, std::uint64_t bytes, Index cell_size,
                       std::function<void()> give_back) {
  return BufferRef::adopt(new Buffer(memory, memory, address, bytes, cell_size, std::move(give_back)));
}

Buffer::Buffer(Owner* owner, DeviceMemory* memory, VccAddress address, std::uint64_t bytes, Index cell_size,
               std::function<void()> give_back)
    : owner_(owner != nullptr ? owner->shared_from_this() : nullptr),
      memory_(memory),
      address_(address),
      bytes_(bytes),
      public_address_(address),
      give_back_(std::move(give_back)),
      contents_(bytes, cell_size),
      queue_use_(bytes) {}

Buffer::~Buffer() {
  if (give_back_) give_back_();
  if (block_.bytes != 0) pool_of(memory_).give_back(block_);
}

const Device* Buffer::remote_device() const {
  return memory_ != nullptr && !memory_->device().has_host_memory() ? &memory_->device() : nullptr;
}

Buffer* find_buffer(const std::vector<BufferRef>& buffers, VccAddress address) {
  for (const BufferRef& buffer : buffers)
    if (buffer.get()->address() == address) return buffer.get();
  return nullptr;
}

Task* submit_holding(Queue& queue, std::unique_ptr<Task> task, Work work, std::span<Buffer* const> buffers) {
  return queue.submit(std::move(task), work, [buffers] {
    std::vector<QueueUse*> uses(buffers.size());
    std::ranges::transform(buffers, uses.begin(), [](Buffer* buffer) { return &buffer->queue_use(); });
    return uses;
  });
}

BufferRef share_buffer(Buffer* buffer) {
  if (buffer == nullptr) throw Error("the tensor has no memory: it was default-constructed or moved from");
  retain(buffer);
  return BufferRef::adopt(buffer);
}

void retain(Buffer* buffer) noexcept {
  // A kernel may return a tensor that was moved into it.
  buffer->queue_use_.set_dropped(false);
  buffer->references_.fetch_add(1, std::memory_order_relaxed);
}

void release(Buffer* buffer) noexcept {
  const long queued = buffer->queue_use_.references();
  if (queued != 0 && buffer->references_.load(std::memory_order_relaxed) == queued + 1)
    buffer->queue_use_.set_dropped(true);
  if (buffer->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete buffer;
}

Allocation allocation_of(BufferRef buffer) {
  void* address = first_cell(buffer.get());
  return {std::move(buffer), address};
}

Allocation allocate_on_host(Index cells, Index cell_size) {
  return allocation_of(allocate_or_wait([&] { return Buffer::create(nullptr, cells * cell_size, cell_size); }));
}

Allocation adopt(void* memory, Index cells, Index cell_size, Index alignment, Lender lender) {
  return adopt_on(nullptr, memory, cells, cell_size, alignment, lender);
}

Allocation adopt_on(DeviceMemory* device, void* memory, Index cells, Index cell_size, Index alignment, Lender lender) {
  // An empty vector or span may have no address at all.
  const BufferRef stand_in = cells == 0 ? Buffer::create(device, 0, cell_size) : BufferRef();
  const VccAddress address = cells == 0 ? stand_in.get()->address() : reinterpret_cast<VccAddress>(memory);
  if (address == 0 || address % static_cast<std::uint64_t>(alignment) != 0)
    throw Error(cat("the memory is null, or not aligned to its cells' ", alignment, " bytes"));
  const auto bytes = static_cast<std::uint64_t>(cells * cell_size);
  const Device* borrower = device != nullptr && cells != 0 ? &device->device() : nullptr;
  if (borrower != nullptr) borrower->borrow(address, bytes);
  BufferRef buffer = Buffer::over(device, address, bytes, cell_size, [borrower, address, bytes, lender, stand_in] {
    if (borrower != nullptr) borrower->give_back(address, bytes);
    if (lender.release != nullptr) lender.release(lender.state);
  });
  buffer.get()->contents().set_defined(Defined::All);
  return allocation_of(std::move(buffer));
}

void* first_cell(const Buffer* buffer) { return reinterpret_cast<void*>(buffer->address()); }

std::uint64_t public_address(const Buffer* buffer) { return buffer->public_address(); }

void mark_all_defined(Buffer* buffer) { buffer->contents().set_defined(Defined::All); }

void mark_defined(Buffer* buffer, Index cell) {
  if (buffer->contents().defined() != Defined::All)
    buffer->contents().editable_mask()[static_cast<std::size_t>(cell)] = 1;
}

}  // namespace vcc::detail
