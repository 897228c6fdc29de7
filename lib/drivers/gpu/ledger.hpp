// What queued kernels leave for later kernels and for the host, in one block of device memory: a record for each that
// may fail, and cells for the results of reductions. The host has a copy, which it brings up to date when it waits.
#pragma once

#include "drivers/gpu/command_queue.hpp"
#include "edf/gpu_abi.hpp"

namespace vcc::gpu {

class Ledger {
 public:
  static constexpr std::uint64_t most_records = 4096;
  static constexpr std::uint64_t record_bytes = most_records * sizeof(edf::FailureRecord);
  static constexpr std::uint64_t bytes = record_bytes + (1 << 20);

  // Takes that many bytes at `address`.
  Ledger(CommandQueue& commands, VccAddress address);

  VccAddress address() const { return address_; }

  // Both give 0 if there is no room. A record starts clear.
  VccAddress new_record();
  VccAddress new_cells(std::uint64_t words);
  bool is_cell(VccAddress address) const { return address - (address_ + record_bytes) < used_cell_bytes_; }

  // Queues the copies that bring the host up to date.
  void request();

  // Once those copies have arrived.
  const void* on_host(VccAddress address) const { return copy_.get() + (address - address_); }
  const edf::FailureRecord& record(VccAddress address) const {
    return *static_cast<const edf::FailureRecord*>(on_host(address));
  }
  void free_records();
  void free_cells() { used_cell_bytes_ = known_cell_bytes_ = last_cell_ = 0; }

 private:
  CommandQueue& commands_;
  VccAddress address_;
  HostBuffer copy_;
  std::uint64_t used_records_ = 0;
  std::uint64_t used_cell_bytes_ = 0;
  std::uint64_t known_cell_bytes_ = 0;
  std::uint64_t last_cell_ = 0;  // whose kernel may not be queued yet
};

}  // namespace vcc::gpu
