#include "drivers/gpu/ledger.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace vcc::gpu {

Ledger::Ledger(CommandQueue& commands, VccAddress address)
    : commands_(commands), address_(address), copy_(commands.host_buffer(bytes)) {
  std::memset(copy_.get(), 0, record_bytes);
  commands.upload(address, copy_.get(), record_bytes);
}

VccAddress Ledger::new_record() {
  return used_records_ < most_records ? address_ + used_records_++ * sizeof(edf::FailureRecord) : 0;
}

VccAddress Ledger::new_cells(std::uint64_t words) {
  const std::uint64_t offset = record_bytes + used_cell_bytes_;
  if (offset + 8 * words > bytes) return 0;
  last_cell_ = std::exchange(used_cell_bytes_, used_cell_bytes_ + 8 * words);
  return address_ + offset;
}

void Ledger::request() {
  const auto download = [&](std::uint64_t begin, std::uint64_t end) {
    if (begin != end) commands_.download(copy_.get() + begin, address_ + begin, end - begin);
  };
  download(0, used_records_ * sizeof(edf::FailureRecord));
  download(record_bytes + known_cell_bytes_, record_bytes + used_cell_bytes_);
  known_cell_bytes_ = last_cell_;
}

void Ledger::free_records() {
  const std::span used(reinterpret_cast<edf::FailureRecord*>(copy_.get()), std::exchange(used_records_, 0));
  if (std::ranges::all_of(used, [](const edf::FailureRecord& record) { return record.state == edf::Clear; })) return;
  std::ranges::fill(used, edf::FailureRecord{});
  commands_.upload(address_, used.data(), used.size_bytes());
}

}  // namespace vcc::gpu
