// A GPU as one context has opened it.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "drivers/gpu/allocations.hpp"
#include "drivers/gpu/ledger.hpp"
#include "drivers/gpu/strided_copy.hpp"

namespace vcc::gpu {

// What the host has yet to learn of a launch. Each wait settles all that there are.
struct Ticket {
  std::vector<VccAddress> records;  // of its own kernels
  std::vector<VccAddress> gates;    // records that will not all be clear if it has failed
  std::optional<edf::FailureRecord> failure;
  bool is_settled = false;

  std::vector<std::uint64_t> results;
  std::vector<VccAddress> cells;  // for each of those: where it will be, or 0
  std::vector<std::size_t> late_results;
};

class Device {
 public:
  explicit Device(std::unique_ptr<CommandQueue> commands) : commands_(std::move(commands)), owner_(current_process()) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Throws vcc::Error in the child of a fork.
  CommandQueue& commands() const;
  bool is_inherited() const { return owner_ != current_process(); }

  VccAddress allocate(std::uint64_t bytes);
  void free(VccAddress address) noexcept;
  Allocations& allocations() { return allocations_; }

  // The right to use the queue, which the rest need. A launch holds it while the runtime allocates, and that may write.
  std::unique_lock<std::recursive_mutex> turn();

  // Only `read` waits, and a large `write`.
  void write(VccAddress to, const void* from, std::uint64_t bytes);
  void read(void* to, VccAddress from, std::uint64_t bytes);
  void copy(VccAddress to, VccAddress from, std::uint64_t bytes) { queue().copy(to, from, bytes); }
  void copy_strided(const StridedCopy& copy);
  void launch(Kernel& kernel, const Grid& grid, std::span<std::uint64_t> words, std::span<const VccAddress> reachable);
  void wait();

  // So that a small write of so many bytes will not have to wait.
  void make_room(std::uint64_t bytes);

  bool is_busy() const { return is_busy_; }
  // Once all that was queued has been done.
  void settle();

  Ledger& ledger();
  bool holds_cell(VccAddress address) const { return ledger_ && ledger_->is_cell(address); }
  Ticket& open_ticket();
  void close_ticket(const Ticket& ticket);

 private:
  static int current_process();

  CommandQueue& queue();
  char* stage(std::uint64_t bytes);

  std::unique_ptr<CommandQueue> commands_;
  int owner_;
  Allocations allocations_;
  std::recursive_mutex queue_mutex_;
  bool is_busy_ = false;
  HostBuffer stage_;  // for small copies
  std::uint64_t staged_bytes_ = 0;
  std::optional<Ledger> ledger_;
  std::list<Ticket> tickets_;
  std::optional<CopyKernel> copy_kernel_;
};

// Memory of the driver's own.
class Block {
 public:
  Block(Device& device, std::uint64_t bytes) : device_(device), address_(bytes != 0 ? device.allocate(bytes) : 0) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (address_ != 0) device_.free(address_);
  }

  VccAddress address() const { return address_; }

 private:
  Device& device_;
  VccAddress address_;
};

}  // namespace vcc::gpu
