#include "runtime/memory/arena.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "support/text.hpp"

namespace vcc::detail {

Arena::~Arena() {
  if (base_ != 0) memory_.device().free(base_, bytes_);
}

std::string Arena::occupant(std::uint64_t begin, std::uint64_t end) const {
  const auto after = ends_.lower_bound(end);
  if (begin == end || after == ends_.begin() || std::prev(after)->second <= begin) return "";
  return cat("bytes ", std::prev(after)->first, " to ", std::prev(after)->second);
}

BufferRef Arena::place(std::uint64_t offset, std::uint64_t bytes, Index cell_size) {
  const std::uint64_t size = memory_.settings().arena_bytes.value_or(
      std::min(memory_.device().listing().info.memory_bytes / 4, std::uint64_t{4} << 30));
  const std::string refusal = cat("cannot place ", byte_size(bytes), " at address ", offset, ": ");
  if (offset >= size || bytes > size - offset)
    throw Error(cat(refusal, "the arena has ", byte_size(size), "; VCC_ARENA_SIZE sets that"));
  if (offset % static_cast<std::uint64_t>(cell_size) != 0)
    throw Error(cat(refusal, "it is not a multiple of the cell's ", cell_size, " bytes"));

  std::unique_lock lock(mutex_);
  if (!occupant(offset, offset + bytes).empty()) {
    // The program may have dropped that tensor, and only queued work still holds it.
    lock.unlock();
    memory_.queue().finish();
    lock.lock();
  }
  if (const std::string other = occupant(offset, offset + bytes); !other.empty())
    throw Error(cat(refusal, "it would overlap the live tensor at ", other));
  if (base_ == 0) {
    memory_.pool().trim();
    base_ = memory_.device().allocate(size);
    bytes_ = size;
  }
  if (bytes != 0) ends_[offset] = offset + bytes;

  BufferRef buffer = Buffer::over(&memory_, base_ + offset, bytes, cell_size, [this, offset, bytes] {
    const std::lock_guard leaving(mutex_);
    if (bytes != 0) ends_.erase(offset);
  });
  buffer.get()->set_public_address(offset);
  return buffer;
}

}  // namespace vcc::detail
