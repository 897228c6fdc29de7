// One allocation, on the host or on a device, shared by the tensors, views and queued work that use it. A buffer that
// stands for the host's memory (copy/mirrors.cpp) or for several chips' (chips/spread.cpp) derives from it.
#pragma once

#include <functional>
#include <span>

#include "runtime/memory/contents.hpp"
#include "runtime/memory/device_memory.hpp"
#include "runtime/memory/history.hpp"

namespace vcc::detail {

class Buffer {
 public:
  // A null `memory` means the host's.
  static BufferRef create(DeviceMemory* memory, Index bytes, Index cell_size);

  // Over bytes that another has allocated. `give_back` is called after their last use.
  static BufferRef over(DeviceMemory* memory, VccAddress address, std::uint64_t bytes, Index cell_size,
                        std::function<void()> give_back);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  // Both are null on the host. A buffer of several chips has an owner, but no memory.
  Owner* owner() const { return owner_.get(); }
  DeviceMemory* memory() const { return memory_; }

  // The device whose read and write reach these bytes, or null if the host can address them.
  const Device* remote_device() const;

  VccAddress address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  Index cell_size() const { return contents_.cell_size(); }

  // The offset in the arena, for a buffer that was placed there.
  std::uint64_t public_address() const { return public_address_; }
  void set_public_address(std::uint64_t address) { public_address_ = address; }

  Contents& contents() { return contents_; }
  const Contents& contents() const { return contents_; }
  const History& history() const { return history_; }
  QueueUse& queue_use() { return queue_use_; }

  // Queued work calls the first for each buffer that it uses, and then the others for each that it may write.
  virtual void prepare() const {}
  virtual void mark_written() { contents_.set_unsure(true); }
  virtual void set_history(const edf::KernelName* skipped_writer, bool suspect) {
    history_.set(skipped_writer, suspect);
  }

 protected:
  Buffer(Owner* owner, DeviceMemory* memory, VccAddress address, std::uint64_t bytes, Index cell_size,
         std::function<void()> give_back = {});
  virtual ~Buffer();

 private:
  friend void retain(Buffer* buffer) noexcept;
  friend void release(Buffer* buffer) noexcept;

  std::atomic<long> references_{1};
  std::shared_ptr<Owner> owner_;
  DeviceMemory* memory_;
  VccAddress address_;
  std::uint64_t bytes_;
  std::uint64_t public_address_;
  Pool::Block block_;  // if it is a pool's
  std::function<void()> give_back_;
  Contents contents_;
  History history_;
  QueueUse queue_use_;
};

Allocation allocation_of(BufferRef buffer);
Allocation allocate_on_host(Index cells, Index cell_size);
Allocation adopt_on(DeviceMemory* device, void* memory, Index cells, Index cell_size, Index alignment, Lender lender);

// Throws for the buffer of a default-constructed or moved-from tensor, and otherwise shares it.
BufferRef share_buffer(Buffer* buffer);

// The one of `buffers` that starts at `address`, or null.
Buffer* find_buffer(const std::vector<BufferRef>& buffers, VccAddress address);

// Queue::submit, for a task that holds each of `buffers`.
Task* submit_holding(Queue& queue, std::unique_ptr<Task> task, Work work, std::span<Buffer* const> buffers);

}  // namespace vcc::detail
