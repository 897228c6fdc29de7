#include "drivers/gpu/pages.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/text.hpp"

namespace vcc::gpu {
namespace {

// A copy of this size takes about twice as long as the smallest.
constexpr std::uint64_t page_bytes = 64 << 10;
constexpr std::size_t most_pages = 4096;

}  // namespace

Pages::Page& Pages::page_at(VccAddress address) {
  if (recent_ != nullptr && recent_->holds(address)) return *recent_;
  if (const auto after = pages_.upper_bound(address);
      after != pages_.begin() && std::prev(after)->second.holds(address))
    return *(recent_ = &std::prev(after)->second);

  const Allocation allocation = device_.allocation_at(address);
  if (allocation.begin == 0) throw Error(cat("it used the address 0x", std::hex, address, ", which is in no tensor"));
  if (pages_.size() == most_pages) flush();
  const VccAddress begin = address - (address - allocation.begin) % page_bytes;
  Page page{begin, std::vector<char>(std::min(page_bytes, allocation.end - begin))};
  device_.commands().read(page.bytes.data(), begin, page.bytes.size());
  return *(recent_ = &pages_.emplace(begin, std::move(page)).first->second);
}

void Pages::read(void* to, VccAddress from, std::uint64_t bytes) {
  for (std::uint64_t done = 0, part = 0; done < bytes; done += part) {
    const Page& page = page_at(from + done);
    const std::size_t offset = from + done - page.begin;
    part = std::min(bytes - done, page.bytes.size() - offset);
    std::memcpy(static_cast<char*>(to) + done, page.bytes.data() + offset, part);
  }
}

void Pages::write(VccAddress to, const void* from, std::uint64_t bytes) {
  for (std::uint64_t done = 0, part = 0; done < bytes; done += part) {
    Page& page = page_at(to + done);
    const std::size_t offset = to + done - page.begin;
    part = std::min(bytes - done, page.bytes.size() - offset);
    std::memcpy(page.bytes.data() + offset, static_cast<const char*>(from) + done, part);
    page.first_changed = std::min(page.first_changed, offset);
    page.last_changed = std::max(page.last_changed, offset + part - 1);
  }
}

std::string Pages::read_text(VccAddress from) {
  std::string text;
  for (char letter = 0; read(&letter, from + text.size(), 1), letter != '\0';) text += letter;
  return text;
}

void Pages::flush() {
  recent_ = nullptr;
  for (const auto& [begin, page] : std::exchange(pages_, {}))
    if (page.first_changed <= page.last_changed)
      device_.commands().write(begin + page.first_changed, page.bytes.data() + page.first_changed,
                               page.last_changed - page.first_changed + 1);
}

}  // namespace vcc::gpu
