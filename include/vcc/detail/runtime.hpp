// What the header templates call in the runtime library. Types stay opaque, which keeps the headers light.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace vcc::detail {

class Buffer;
class ContextState;
class Task;

VCC_API void retain(Buffer* buffer) noexcept;
VCC_API void release(Buffer* buffer) noexcept;

// Keeps a buffer alive. Inside a kernel it is null, so that copying a view there costs nothing.
class BufferRef {
 public:
  BufferRef() = default;
  static BufferRef adopt(Buffer* buffer) {
    BufferRef adopted;
    adopted.buffer_ = buffer;
    return adopted;
  }
  BufferRef(const BufferRef& other) : buffer_(other.buffer_) {
    if (!compiling_kernels && buffer_ != nullptr) retain(buffer_);
  }
  BufferRef(BufferRef&& other) noexcept : buffer_(std::exchange(other.buffer_, nullptr)) {}
  BufferRef& operator=(BufferRef other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~BufferRef() {
    if (!compiling_kernels && buffer_ != nullptr) release(buffer_);
  }

  Buffer* get() const { return buffer_; }

 private:
  Buffer* buffer_ = nullptr;
};

// Arguments and results travel as rows of 64-bit slots; docs/edf.md gives the layout.
union Slot {
  std::int64_t bits;
  void* address;
};

// Memory. A null context means the host's.

struct Allocation {
  BufferRef buffer;
  void* address = nullptr;
};

VCC_API Allocation allocate(ContextState* context, Index cells, Index cell_size);

// Which cells of a host buffer hold a value.
VCC_API void mark_all_defined(Buffer* buffer);
VCC_API void mark_defined(Buffer* buffer, Index cell);
VCC_API bool is_defined(const Buffer* buffer, Index cell);

// Copies.

struct Window {
  Buffer* buffer;
  const void* address;
  const Index* strides;  // in cells, one for each extent of the transfer
};

struct Transfer {
  Window from;
  Window to;
  std::span<const Index> extents;
  Index cell_size;
};

// For a host source and a target that no queued work can know yet.
VCC_API void copy_now(const Transfer& transfer);
// With a null context it is a readback: it queues on the source's context, and its result is the target.
VCC_API Task* queue_copy(ContextState* context, const Transfer& transfer);

// Contexts.

// An empty name asks for the default device.
VCC_API ContextState* open_context(std::string_view device);
VCC_API void close_context(ContextState* context) noexcept;
VCC_API void sync(ContextState* context);
VCC_API std::string_view device_name(const ContextState* context);

// Launches.

// One for each kernel that a program launches, with static storage.
struct KernelRecord {
  const char* signature;
  void (*original)(KernelHost* host, const Slot* arguments, Slot* results);
  const char* (*mangled_id)();
  const char* (*mangled_type)();
  void* resolved;  // the runtime's
};

struct Arguments {
  const Slot* slots;
  Buffer* const* buffers;  // one for each tensor
  ContextState* context;   // of a Context& argument, if there is one
  bool cpu_only;           // which context a launch without either uses
};

VCC_API Task* queue_launch(KernelRecord& kernel, const Arguments& arguments);
[[noreturn]] VCC_API void reject_integer(KernelRecord& kernel, int parameter, bool negative, std::uint64_t bits);
[[noreturn]] VCC_API void reject_two_contexts(KernelRecord& kernel);

// Gives the mangled name of the type that `thrower` throws, for programs built without RTTI.
VCC_API const char* name_of_thrown_type(void (*thrower)());

// Tasks.

// Waits, throws the task's error or one that was dropped before, and gives the result slots.
VCC_API const Slot* wait(Task* task);
VCC_API BufferRef take_result_buffer(Task* task, std::size_t index);
VCC_API bool is_done(const Task* task);
// Returns false, and keeps nothing, if the task is already done.
VCC_API bool resume_when_done(Task* task, std::coroutine_handle<> waiter);
VCC_API void drop(Task* task) noexcept;

}  // namespace vcc::detail
