#include "runtime/memory/pool.hpp"

#include <algorithm>
#include <bit>

#include "support/host_memory.hpp"

namespace vcc::detail {
namespace {

// The pool holds at most this, or as much as was ever in use at once.
constexpr std::uint64_t least_idle_limit = std::uint64_t{256} << 20;

// Eight sizes for each power of two, so that a tensor that grows a little fits its old block.
std::uint64_t rounded(std::uint64_t bytes) {
  const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(bytes) / 8, 64);
  return (bytes + step - 1) / step * step;
}

}  // namespace

Pool::Pool(std::function<VccAddress(std::uint64_t)> allocate, std::function<void(Block)> free)
    : allocate_(std::move(allocate)), free_(std::move(free)) {}

// Never destroyed, since a global tensor may outlive anything.
Pool& Pool::host() {
  static Pool& pool =
      *new Pool([](std::uint64_t bytes) { return reinterpret_cast<VccAddress>(allocate_host_memory(bytes)); },
                [](Block block) { free_host_memory(reinterpret_cast<void*>(block.address), block.bytes); });
  return pool;
}

Pool::Block Pool::take_fresh(std::uint64_t bytes) {
  try {
    return {allocate_(rounded(bytes)), rounded(bytes)};
  } catch (const Error&) {
    shrink_to(0);
  }
  try {
    return {allocate_(bytes), bytes};
  } catch (const Error& error) {
    throw OutOfMemory(error.what());
  }
}

Pool::Block Pool::take(std::uint64_t bytes) {
  Block block{0, rounded(bytes)};
  const std::lock_guard lock(mutex_);
  if (const auto found = idle_.find(block.bytes); found != idle_.end() && !found->second.empty()) {
    block.address = found->second.back().address;
    found->second.pop_back();
    idle_bytes_ -= block.bytes;
  } else {
    block = take_fresh(bytes);
  }
  used_bytes_ += block.bytes;
  most_used_bytes_ = std::max(most_used_bytes_, used_bytes_);
  return block;
}

void Pool::give_back(Block block) noexcept {
  const std::lock_guard lock(mutex_);
  used_bytes_ -= block.bytes;
  if (block.bytes != rounded(block.bytes)) return free_(block);
  idle_[block.bytes].push_back({block.address, ++clock_});
  idle_bytes_ += block.bytes;
  shrink_to(std::max(most_used_bytes_, least_idle_limit));
}

void Pool::trim() noexcept {
  const std::lock_guard lock(mutex_);
  shrink_to(0);
  most_used_bytes_ = used_bytes_;
}

void Pool::shrink_to(std::uint64_t idle_bytes) noexcept {
  const auto age = [](const auto& size) { return size.second.empty() ? UINT64_MAX : size.second.front().since; };
  while (idle_bytes_ > idle_bytes) {
    auto& [bytes, blocks] = *std::ranges::min_element(idle_, {}, age);
    free_({blocks.front().address, bytes});
    blocks.pop_front();
    idle_bytes_ -= bytes;
  }
}

}  // namespace vcc::detail
