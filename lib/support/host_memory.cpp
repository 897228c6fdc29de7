#include "support/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <atomic>
#include <cstdlib>

#include "support/limits.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

constexpr std::uint64_t cache_line = 64;
constexpr std::uint64_t huge_page = std::uint64_t{2} << 20;

std::atomic<std::uint64_t> live_bytes;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) { return (value + step - 1) / step * step; }

void* map_huge_pages(std::uint64_t bytes) {
  // Tensors that all began on a page boundary would compete for the same cache sets as a loop walks them in step.
  static std::atomic<std::uint64_t> serial;
  const std::uint64_t stagger = serial++ % 32 * 18 * cache_line;
  const std::uint64_t size = round_up(stagger + bytes, static_cast<std::uint64_t>(getpagesize()));

  void* mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::uint64_t lead = round_up(address, huge_page) - address;
  char* start = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(start + size, huge_page - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start + stagger;
}

}  // namespace

void* allocate_host_memory(std::uint64_t bytes) {
  const std::uint64_t limit = usable_memory();
  std::uint64_t live = live_bytes.load(std::memory_order_relaxed);
  do {
    if (bytes > limit - live)
      throw Error(cat("out of memory: cannot allocate ", byte_size(bytes), " when tensors already hold ",
                      byte_size(live), " of this machine's ", byte_size(limit)));
  } while (!live_bytes.compare_exchange_weak(live, live + bytes, std::memory_order_relaxed));

  void* address =
      bytes >= huge_page ? map_huge_pages(bytes) : std::aligned_alloc(cache_line, round_up(bytes, cache_line));
  if (address != nullptr) return address;
  live_bytes.fetch_sub(bytes, std::memory_order_relaxed);
  throw Error(cat("out of memory: the system refused ", byte_size(bytes)));
}

void free_host_memory(void* address, std::uint64_t bytes) noexcept {
  live_bytes.fetch_sub(bytes, std::memory_order_relaxed);
  if (bytes >= huge_page) {
    const std::uint64_t stagger = reinterpret_cast<std::uintptr_t>(address) % huge_page;
    munmap(static_cast<char*>(address) - stagger, stagger + bytes);
  } else {
    std::free(address);
  }
}

}  // namespace vcc
