// How compiled code and its driver call each other. Artifacts depend on this layout, so members are only appended.
#pragma once

#include <cstdint>
#include <string_view>

namespace vcc::edf {

struct Host;
struct PartialResults;

// Compiled functions return 0, or 1 once they have called `fail` or seen a callback fail.
using EntryFunction = std::int32_t (*)(Host* host, const std::uint64_t* arguments, std::uint64_t* results);
using TaskFunction = std::int32_t (*)(Host* host, const void* captures, std::int64_t task);

// One table serves every target, so that appending for one moves nothing of another's. What a target lacks is null.
struct Host {
  // Runs tasks 0 to count - 1, on any threads.
  std::int32_t (*parallel)(Host* host, TaskFunction function, const void* captures, std::int64_t count);
  // Null on failure.
  void* (*allocate)(Host* host, std::int64_t bytes);
  void (*release)(Host* host, void* address);
  // May be called from any task.
  void (*fail)(Host* host, const char* format, const char* text, std::int64_t a, std::int64_t b, std::int64_t c);
  // For any task: memory of the calling thread's, aligned to 64 bytes, until its next call. Null on failure.
  void* (*scratch)(Host* host, std::int64_t bytes);

  // For the control code of a GPU's image (gpu_abi.hpp). The first queues a region that has iterations; for a reduction
  // it also waits, and fills in `partials`.
  std::int32_t (*launch)(Host* host, std::int64_t region, std::uint64_t* words, PartialResults* partials) = nullptr;
  std::int32_t (*read)(Host* host, void* to, std::uint64_t from, std::int64_t bytes) = nullptr;
  std::int32_t (*write)(Host* host, std::uint64_t to, const void* from, std::int64_t bytes) = nullptr;
  std::uint64_t (*constants)(Host* host) = nullptr;

  // A *cell* is where the device will put a value that the host has not waited for, or 0 if the host has the value.
  // `reduce` queues a reduction that the device merges, and either sets `cell`, if that is not null, or waits and
  // writes the whole words of `total`. The other two give the cell of an argument slot, and set that of a result slot.
  std::int32_t (*reduce)(Host* host, std::int64_t region, std::uint64_t* words, void* total,
                         std::uint64_t* cell) = nullptr;
  std::uint64_t (*argument)(Host* host, std::int64_t slot) = nullptr;
  void (*result)(Host* host, std::int64_t slot, std::uint64_t cell) = nullptr;

  // Fails if a kernel that was queued has. Unless it is urgent, it finds that out only now and then.
  std::int32_t (*check)(Host* host, std::int64_t is_urgent) = nullptr;
};

// The position of each callback in Host.
enum class Callback : unsigned {
  Parallel,
  Allocate,
  Release,
  Fail,
  Scratch,
  Launch,
  Read,
  Write,
  Constants,
  Reduce,
  Argument,
  Result,
  Check
};

// An image may export a variable of this type, which is null until the loader sets it. Control code calls it with the
// location of each top-level loop that it starts, and with null when that has ended.
using LoopHook = void (*)(const char* location) noexcept;
inline constexpr const char* loop_hook_symbol = "vcc.loop_hook";

// The functions that an image may leave to the process: <cmath>, the C library's memory functions, and the compiler's
// helpers for complex and 128-bit arithmetic. The compiler refuses any other, so whatever compiles also loads.
bool is_importable(std::string_view symbol);

}  // namespace vcc::edf
