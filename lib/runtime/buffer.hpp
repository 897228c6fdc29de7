// One allocation, on the host or on a device, shared by the tensors, views and queued work that use it.
#pragma once

#include <vcc/driver.h>
#include <vcc/detail/runtime.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/pool.hpp"

namespace vcc::detail {

class Device;
struct Kernel;
struct Spread;

enum class Defined { None, Some, All };

class Buffer {
 public:
  // A null context means the host's memory.
  static BufferRef create(ContextState* context, Index bytes, Index cell_size);

  // Over memory that has another owner. `give_back` is called after its last use.
  static BufferRef over(ContextState* context, VccAddress address, std::uint64_t bytes, Index cell_size,
                        std::function<void()> give_back);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ContextState* context() const { return context_.get(); }
  VccAddress address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  // A kernel allocates in bytes, so the cells of its result get their size afterwards.
  Index cell_size() const { return cell_size_; }
  void set_cell_size(Index size) { cell_size_ = size; }

  std::uint64_t public_address() const { return public_address_; }
  void set_public_address(std::uint64_t address) { public_address_ = address; }

  // Queued work calls the first for each buffer that it uses, and then the second for each that it may write. They
  // matter for a copy of the host's memory (mirrors.hpp), and for one of several chips' copies.
  void prepare() const;
  void mark_written();

  // For each reference that belongs to a task which has not started.
  void enter_queue() { queued_references_.fetch_add(1, std::memory_order_relaxed); }
  void leave_queue() { queued_references_.fetch_sub(1, std::memory_order_relaxed); }

  // Of the buffers that the program has dropped, and that only queued work keeps, in the whole process.
  static std::uint64_t dropped_bytes();
  void set_dropped(bool dropped);

  // The device whose read and write reach this memory, or null if the host can address it.
  const Device* remote_device() const;

  // Which cells hold a value, padding aside. Only queued work changes this for a device's buffer, so it follows the
  // queue's order.
  Defined defined() const { return defined_.load(std::memory_order_relaxed); }
  void set_defined(Defined state) { defined_.store(state, std::memory_order_relaxed); }

  // A byte for each cell, 1 where it holds a value. The second form makes the state Some.
  const std::vector<char>& mask() const { return mask_; }
  std::vector<char>& editable_mask();

  // Where checked kernels left cells unwritten that count as defined: a byte for each cell, 1 where it really holds a
  // value. Otherwise it is empty.
  std::vector<char>& written() { return written_; }

  // The skipped launch that should have been the last to write here, if there is one.
  const Kernel* skipped_writer() const { return skipped_writer_.load(std::memory_order_relaxed); }
  // Whether any cell may stem from what a skipped launch should have written.
  bool is_suspect() const { return suspect_.load(std::memory_order_relaxed); }
  void set_history(const Kernel* skipped_writer, bool suspect);

  // Set for a buffer that has no memory, and stands for one on each chip.
  Spread* spread() const { return spread_.get(); }
  void set_spread(std::shared_ptr<Spread> spread) { spread_ = std::move(spread); }

  // Whether it may have been written otherwise than its copies on other chips.
  bool is_unsure() const { return unsure_.load(std::memory_order_relaxed); }
  void set_unsure(bool unsure) { unsure_.store(unsure, std::memory_order_relaxed); }

  // Makes it stand for the memory of `host`.
  void set_shared(BufferRef host) { host_ = std::move(host); }

 private:
  friend void retain(Buffer* buffer) noexcept;
  friend void release(Buffer* buffer) noexcept;

  Buffer(ContextState* context, VccAddress address, std::uint64_t bytes, Index cell_size);
  ~Buffer();

  std::atomic<long> references_{1};
  std::atomic<long> queued_references_{0};
  std::atomic<bool> is_dropped_{false};
  std::shared_ptr<ContextState> context_;
  std::uint64_t bytes_;
  Index cell_size_;
  VccAddress address_;
  std::uint64_t public_address_;
  Pool::Block block_;  // if it is the pool's
  std::function<void()> give_back_;
  BufferRef host_;
  std::atomic<Defined> defined_{Defined::None};
  std::vector<char> mask_;
  std::vector<char> written_;
  std::atomic<const Kernel*> skipped_writer_{nullptr};
  std::atomic<bool> suspect_{false};
  std::atomic<bool> unsure_{false};
  std::shared_ptr<Spread> spread_;
};

Allocation allocation_of(BufferRef buffer);

// Throws for the buffer of a default-constructed or moved-from tensor, and otherwise shares it.
BufferRef share_buffer(Buffer* buffer);

}  // namespace vcc::detail
