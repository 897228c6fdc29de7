#include "drivers/gpu/pages.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/text.hpp"

namespace vcc::gpu {
namespace {

// A copy of the larger size takes about twice as long as the smallest.
constexpr std::uint64_t least_page_bytes = 256;
constexpr std::uint64_t most_page_bytes = 64 << 10;
constexpr std::size_t most_pages = 4096;
constexpr unsigned most_blind_writes = 8;

}  // namespace

Pages::Page* Pages::find(VccAddress address) {
  if (recent_ != nullptr && recent_->holds(address)) return recent_;
  const auto after = pages_.upper_bound(address);
  if (after == pages_.begin() || !std::prev(after)->second.holds(address)) return nullptr;
  return recent_ = &std::prev(after)->second;
}

// The part of its allocation around an address that no page holds.
Allocation Pages::gap_at(VccAddress address) const {
  Allocation gap = device_.allocations().at(address);
  if (gap.begin == 0) throw Error(cat("it used the address 0x", std::hex, address, ", which is in no tensor"));
  const auto after = pages_.upper_bound(address);
  if (after != pages_.end()) gap.end = std::min(gap.end, after->first);
  if (after != pages_.begin())
    gap.begin = std::max(gap.begin, std::prev(after)->first + std::prev(after)->second.bytes.size());
  return gap;
}

Pages::Page& Pages::page_at(VccAddress address) {
  if (Page* known = find(address)) return *known;
  if (pages_.size() >= most_pages) write_back();
  const Allocation gap = gap_at(address);
  const std::uint64_t size = std::min(least_page_bytes << 4 * std::min(misses_++, 2U), most_page_bytes);
  const VccAddress begin = std::max(gap.begin, address / size * size);
  Page page{begin, std::vector<char>(std::min(gap.end, (address / size + 1) * size) - begin)};
  device_.read(page.bytes.data(), begin, page.bytes.size());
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
  if (bytes != 0 && misses_ == 0 && find(to) == nullptr && bytes <= gap_at(to).end - to) {
    // An array that is filled in order stays one page.
    if (Page* before = find(to - 1);
        before != nullptr && before->bytes.size() < most_page_bytes && device_.allocations().at(to).begin != to) {
      before->bytes.resize(before->bytes.size() + bytes);
    } else if (pages_.size() < most_blind_writes) {
      pages_.emplace(to, Page{to, std::vector<char>(bytes)});
    }
  }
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
  misses_ = 0;
  write_back();
}

void Pages::write_back() {
  recent_ = nullptr;
  for (const auto& [begin, page] : std::exchange(pages_, {}))
    if (page.first_changed <= page.last_changed)
      device_.write(begin + page.first_changed, page.bytes.data() + page.first_changed,
                    page.last_changed - page.first_changed + 1);
}

}  // namespace vcc::gpu
