// What the header templates call in the runtime library. Types stay opaque, which keeps the headers light.
#pragma once

#include <vcc/chips.hpp>
#include <vcc/detail/builtins.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace vcc::detail {

class Buffer;
class ContextState;
class Task;
struct Form;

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

// Standard libraries lay out their types differently, so none crosses into the runtime. This stands for a string_view.
struct Text {
  Text(std::string_view text) : data(text.data()), size(text.size()) {}
  std::string_view view() const { return {data, size}; }

  const char* data;
  std::size_t size;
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

// On each of the context's chips, and if there is a `place`, at that offset of its arena.
VCC_API Allocation allocate(ContextState* context, Index cells, Index cell_size, const std::uint64_t* place = nullptr);

// Who to tell once the program's memory is no longer used.
struct Lender {
  void* state = nullptr;
  void (*release)(void* state) = nullptr;
};

// Over host memory of the program's, all of which holds values. If this throws, the lender is not told.
VCC_API Allocation adopt(void* memory, Index cells, Index cell_size, Index alignment, Lender lender);

// The same over memory of the context's device, unless `context` is null.
VCC_API Allocation adopt(ContextState* context, void* memory, Index cells, Index cell_size, Index alignment,
                         Lender lender);

VCC_API void* first_cell(const Buffer* buffer);
// The offset in the arena, for a buffer that was placed there.
VCC_API std::uint64_t public_address(const Buffer* buffer);

// Which cells of a host buffer hold a value.
VCC_API void mark_all_defined(Buffer* buffer);
VCC_API void mark_defined(Buffer* buffer, Index cell);

// Tensors, with their types erased.

struct Window {
  Buffer* buffer;
  const void* address;
  const Form* form;
  const Index* sizes;    // one for each axis
  const Index* strides;  // in cells, one for each digit
  Index cell_size;
  const Index* origins = nullptr;  // as in Cells
};

// Fills in each stride that is `dynamic`, and returns the cells from the first to the last. The mapping is plain.
VCC_API Index complete_strides(const Form& form, const Index* sizes, Index* strides, bool writable);
VCC_API Index count_coordinates(const Window& window, std::size_t axis);
// Whether the window is at the start of a buffer of that many cells.
VCC_API bool begins_buffer(const Window& window, Index cells);

// A host tensor's cells in buffer order, with zero where there is no value. `present` may be null, or gets a flag for
// each.
VCC_API Allocation clean_cells(const Window& window, char* present);

// The device's buffer for Context::share.
VCC_API Allocation share(ContextState* context, const Window& host, bool writable);

// Checks `sizes` that are not `dynamic`, and sets them all, with the strides of the cells that it returns.
VCC_API Allocation read_npy(Text path, const char* element, const Form& form, Index* sizes, Index* strides);
VCC_API void write_npy(Text path, const char* element, const Window& window);

// Tensors that are spread over chips.

struct ChipMapping {
  const Form* form;
  const Index* sizes;
  bool is_even;  // the form is then just the axis
};

// Of `tensor`, only the form and the sizes count. This fills in its strides and origins.
VCC_API Allocation allocate_spread(ContextState* context, const Window& tensor, const ChipMapping& chips,
                                   const std::uint64_t* place, Index* strides, Index* origins);

// Of an axis that only the Chip mapping has.
VCC_API Index size_over_chips(const Buffer* buffer, const char* axis);

// The chip's own buffer, with the sizes and origins that its part has as a view of `form`.
VCC_API Allocation part_of(const Window& tensor, Index chip, const Form& form, Index* sizes, Index* origins);

VCC_API Task* queue_all_reduce(ContextState* context, const Window& tensor, const char* element, Reduce operation);

// Copies.

struct Transfer {
  Window from;
  Window to;
  bool owns_padding = true;  // the target does, unless it is a view: the padding of a slice may be its tensor's data
};

// For a host source and a target that no queued work can know yet.
VCC_API void copy_now(const Transfer& transfer);
// With a null context it is a readback: it queues on the source's context, and its result is the target.
VCC_API Task* queue_copy(ContextState* context, const Transfer& transfer);

// Contexts.

// An empty name asks for the default device.
VCC_API ContextState* open_context(Text device);
VCC_API ContextState* open_context(Text first_device, int chips);
VCC_API void close_context(ContextState* context) noexcept;
VCC_API void sync(ContextState* context);
VCC_API Text name_of_device(const ContextState* context);

// All of a context's chips, and the run of them that this process has.
struct ChipNumbers {
  Index count = 1;
  Index first = 0;
  Index local = 1;
};

VCC_API ChipNumbers chip_numbers(ContextState* context);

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
  Buffer* const* buffers;  // one for each tensor; null for a span of the host's memory
  ContextState* context;   // of a Context& argument, if there is one
  bool cpu_only;           // which context a launch without either uses
};

// An argument that is the result of an earlier launch.
struct FutureArgument {
  Task* task;
  std::size_t slot;
  std::size_t slots;
  void (*convert)(const Slot* results, Slot* argument);  // null if the result has the parameter's type
};

// If it is given host memory, this waits, and throws what a wait would.
VCC_API Task* queue_launch(KernelRecord& kernel, const Arguments& arguments, const FutureArgument* futures,
                           std::size_t count);
[[noreturn]] VCC_API void reject_integer(KernelRecord& kernel, int parameter, bool negative, std::uint64_t bits);
[[noreturn]] VCC_API void reject_two_contexts(KernelRecord& kernel);

// Gives the mangled name of the type that `thrower` throws, for programs built without RTTI.
VCC_API const char* name_of_thrown_type(void (*thrower)());

// Tasks.

// Waits, throws the task's error or one that was dropped before, and gives the result slots.
VCC_API const Slot* wait(Task* task);
// The same for one chip's result, which must hold no tensor. Null past the last chip.
VCC_API const Slot* wait(Task* task, Index chip);
VCC_API BufferRef take_result_buffer(Task* task, std::size_t index);
VCC_API bool is_done(const Task* task);

struct Waiter {
  void* state;
  void (*call)(void* state);
};

// Returns false, and keeps nothing, if the task is done by then. A waiter is forgotten when the future is dropped.
VCC_API bool call_when_done(Task* task, Waiter waiter);
VCC_API void drop(Task* task) noexcept;

}  // namespace vcc::detail
