#include "drivers/gpu/device.hpp"

#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

#include "support/guarded.hpp"

namespace vcc::gpu {
namespace {

constexpr std::uint64_t largest_small_copy = 64 << 10;
constexpr std::uint64_t stage_bytes = 1 << 20;

void settle_ticket(Ticket& ticket, const Ledger& ledger) {
  // A record of its own that says why comes before one that only says that it stopped.
  for (const VccAddress record : std::exchange(ticket.records, {}))
    if (!ticket.failure && ledger.record(record).state == edf::Failed) ticket.failure = ledger.record(record);
  for (const VccAddress gate : std::exchange(ticket.gates, {}))
    if (!ticket.failure && ledger.record(gate).state != edf::Clear) ticket.failure = {.state = edf::Stopped};
  for (std::size_t slot = 0; slot < ticket.cells.size(); ++slot)
    if (const VccAddress cell = std::exchange(ticket.cells[slot], 0))
      std::memcpy(&ticket.results[slot], ledger.on_host(cell), sizeof ticket.results[slot]);
}

}  // namespace

// Queued copies may still use its buffers on the host.
Device::~Device() {
  VccMessage ignored;
  if (is_busy_ && !ledger_) guarded(&ignored, [&] { commands_->finish(); });
  if (ledger_) free(ledger_->address());
}

int Device::current_process() { return getpid(); }

CommandQueue& Device::commands() const {
  if (is_inherited()) throw Error("this context belongs to the parent process: a GPU cannot be used after a fork");
  return *commands_;
}

std::unique_lock<std::recursive_mutex> Device::turn() {
  // A thread of the parent's may have held the lock.
  commands();
  return std::unique_lock(queue_mutex_);
}

VccAddress Device::allocate(std::uint64_t bytes) {
  // An atomic on one byte works on the word around it.
  const VccAddress address = commands().allocate((bytes + 3) / 4 * 4);
  allocations_.add({address, address + bytes});
  return address;
}

void Device::free(VccAddress address) noexcept {
  if (is_inherited()) return;
  allocations_.remove(address);
  commands_->free(address);
}

CommandQueue& Device::queue() {
  is_busy_ = true;
  return *commands_;
}

void Device::make_room(std::uint64_t bytes) {
  if (stage_ == nullptr) stage_ = commands_->host_buffer(stage_bytes);
  if (staged_bytes_ + bytes > stage_bytes) wait();
}

// It lasts until the next wait.
char* Device::stage(std::uint64_t bytes) {
  make_room(bytes);
  return stage_.get() + std::exchange(staged_bytes_, staged_bytes_ + (bytes + 15) / 16 * 16);
}

void Device::write(VccAddress to, const void* from, std::uint64_t bytes) {
  if (bytes > largest_small_copy) return queue().write(to, from, bytes);
  if (bytes == 0) return;
  const void* staged = std::memcpy(stage(bytes), from, bytes);
  queue().upload(to, staged, bytes);
}

void Device::read(void* to, VccAddress from, std::uint64_t bytes) {
  if (bytes > largest_small_copy) {
    if (ledger_) ledger_->request();
    queue().read(to, from, bytes);
    return settle();
  }
  if (bytes == 0) return;
  char* staged = stage(bytes);
  queue().download(staged, from, bytes);
  wait();
  std::memcpy(to, staged, bytes);
}

void Device::copy_strided(const StridedCopy& copy) {
  if (!copy_kernel_) copy_kernel_.emplace(*commands_);
  const std::array reachable{allocations_.at(copy.to).begin, allocations_.at(copy.from).begin};
  is_busy_ = true;
  copy_kernel_->launch(copy, reachable);
  commands_->flush();
}

void Device::launch(Kernel& kernel, const Grid& grid, std::span<std::uint64_t> words,
                    std::span<const VccAddress> reachable) {
  is_busy_ = true;
  kernel.launch(grid, words, reachable);
}

void Device::wait() {
  if (!is_busy_) return;
  if (ledger_) ledger_->request();
  commands_->finish();
  settle();
}

void Device::settle() {
  is_busy_ = false;
  staged_bytes_ = 0;
  // The older tickets were settled by an earlier wait. The last may be that of a launch which is still starting.
  for (Ticket& ticket : tickets_ | std::views::reverse) {
    if (std::exchange(ticket.is_settled, true) && &ticket != &tickets_.back()) break;
    if (ledger_) settle_ticket(ticket, *ledger_);
  }
  if (ledger_) ledger_->free_records();
}

Ledger& Device::ledger() {
  if (ledger_) return *ledger_;
  const VccAddress address = allocate(Ledger::bytes);
  try {
    return ledger_.emplace(queue(), address);
  } catch (const Error&) {
    free(address);
    throw;
  }
}

Ticket& Device::open_ticket() {
  if (ledger_ && !is_busy_) ledger_->free_cells();
  return tickets_.emplace_back();
}

void Device::close_ticket(const Ticket& ticket) {
  tickets_.erase(std::ranges::find_if(tickets_, [&](const Ticket& each) { return &each == &ticket; }));
}

}  // namespace vcc::gpu
