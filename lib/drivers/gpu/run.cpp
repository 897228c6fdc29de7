#include "drivers/gpu/run.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>

#include "drivers/gpu/pages.hpp"
#include "drivers/gpu/regions.hpp"
#include "support/ieee_arithmetic.hpp"
#include "support/text.hpp"

namespace vcc::gpu {
namespace {

constexpr std::uint64_t trips_between_checks = 4096;

const Ticket& source_of(const VccLateArgument& argument) { return *reinterpret_cast<const Ticket*>(argument.launch); }

class Run : public edf::Host {
 public:
  Run(Device& device, Module& module, const Module::Entry& entry, const VccLaunch& launch, Ticket& ticket)
      : Host{nullptr,  on_allocate,  on_release, on_fail,     nullptr,   on_launch, on_read,
             on_write, on_constants, on_reduce,  on_argument, on_result, on_check},
        device_(device),
        module_(module),
        entry_(entry),
        launch_(launch),
        ticket_(ticket),
        arguments_(launch.arguments, launch.arguments + launch.argument_count),
        cells_(arguments_.size()),
        regions_(device, module, entry.bias, launch, ticket),
        pages_(device) {}

  void take(std::span<const VccLateArgument> late) {
    const auto is_needed_now = [&](const VccLateArgument& argument) {
      return source_of(argument).cells.at(argument.result) != 0 &&
             std::ranges::count(entry_.late_slots, argument.slot) == 0;
    };
    if (std::ranges::any_of(late, is_needed_now)) device_.wait();
    for (const VccLateArgument& argument : late) {
      const Ticket& source = source_of(argument);
      arguments_.at(argument.slot) = source.results.at(argument.result);
      cells_[argument.slot] = source.cells[argument.result];
      if (source.failure) ticket_.failure = {.state = edf::Stopped};
      for (const VccAddress gate : source.gates)
        if (std::ranges::count(ticket_.gates, gate) == 0) ticket_.gates.push_back(gate);
    }
    throw_if_failed(device_, ticket_);
  }

  void perform() {
    const IeeeArithmetic arithmetic;
    result_cells_.resize(launch_.result_count);
    entry_.control(this, arguments_.data(), launch_.results);
    attempt(this, [&] {
      pages_.flush();
      device_.commands().flush();
    });
    if (error_) {
      // The control code has gone on past its kernels, so a failure of theirs may be the cause.
      device_.wait();
      regions_.check();
      throw Error(*error_);
    }
    ticket_.results.assign(launch_.results, launch_.results + launch_.result_count);
    ticket_.cells = std::move(result_cells_);
    for (std::size_t slot = 0; slot < ticket_.cells.size(); ++slot)
      if (ticket_.cells[slot] != 0) ticket_.late_results.push_back(slot);
    ticket_.is_settled = false;
    if (!device_.is_busy()) device_.settle();
  }

 private:
  static Run& of(Host* host) { return *static_cast<Run*>(host); }

  // No exception may pass through the control code. The first error is the one that is reported.
  template <class Work>
  static std::int32_t attempt(Host* host, Work work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      if (!of(host).error_) of(host).error_ = error.what();
    }
    return of(host).error_ ? 1 : 0;
  }

  static void* on_allocate(Host* host, std::int64_t bytes) {
    VccAddress address = 0;
    attempt(host, [&] { address = of(host).regions_.allocate(static_cast<std::uint64_t>(bytes)); });
    return reinterpret_cast<void*>(address);
  }

  static void on_release(Host* host, void* address) {
    attempt(host, [&] { of(host).regions().release(reinterpret_cast<VccAddress>(address)); });
  }

  static void on_fail(Host* host, const char* format, const char* text, std::int64_t a, std::int64_t b,
                      std::int64_t c) {
    attempt(host, [&] {
      Pages& pages = of(host).pages_;
      const auto fetch = [&](const char* at) { return pages.read_text(reinterpret_cast<VccAddress>(at)); };
      throw Error(format_failure(fetch(format).c_str(), fetch(text).c_str(), a, b, c));
    });
  }

  static std::int32_t on_launch(Host* host, std::int64_t region, std::uint64_t* words, edf::PartialResults* partials) {
    return attempt(host, [&] { *partials = of(host).regions().launch(static_cast<std::size_t>(region), words); });
  }

  static std::int32_t on_reduce(Host* host, std::int64_t region, std::uint64_t* words, void* total,
                                std::uint64_t* cell) {
    return attempt(host, [&] {
      const VccAddress place =
          of(host).regions().reduce(static_cast<std::size_t>(region), words, total, cell != nullptr);
      if (cell != nullptr) *cell = place;
    });
  }

  static std::int32_t on_read(Host* host, void* to, std::uint64_t from, std::int64_t bytes) {
    return attempt(host, [&] { of(host).read_memory(to, from, static_cast<std::uint64_t>(bytes)); });
  }

  static std::int32_t on_write(Host* host, std::uint64_t to, const void* from, std::int64_t bytes) {
    return attempt(host, [&] { of(host).write_memory(to, from, static_cast<std::uint64_t>(bytes)); });
  }

  static std::uint64_t on_constants(Host* host) { return of(host).module_.constants.address(); }
  static std::uint64_t on_argument(Host* host, std::int64_t slot) {
    return of(host).cells_[static_cast<std::size_t>(slot)];
  }

  static void on_result(Host* host, std::int64_t slot, std::uint64_t cell) {
    of(host).result_cells_[static_cast<std::size_t>(slot)] = cell;
  }

  static std::int32_t on_check(Host* host, std::int64_t is_urgent) {
    return attempt(host, [&] {
      if (is_urgent != 0 || ++of(host).trips_ % trips_between_checks == 0) of(host).regions_.check();
    });
  }

  RegionQueue& regions() {
    pages_.flush();
    return regions_;
  }

  void read_memory(void* to, VccAddress from, std::uint64_t bytes) {
    // LLVM may have made one load of two, of which one was from the arguments.
    if (from - reinterpret_cast<std::uint64_t>(arguments_.data()) < 8 * arguments_.size()) {
      std::memcpy(to, reinterpret_cast<const void*>(from), bytes);
      return;
    }
    if (device_.holds_cell(from)) {
      device_.wait();
      std::memcpy(to, device_.ledger().on_host(from), bytes);
    } else {
      pages_.read(to, from, bytes);
    }
    regions_.check();
  }

  // If the launch has failed, nobody sees what it has allocated.
  void write_memory(VccAddress to, const void* from, std::uint64_t bytes) {
    if (ticket_.failure || (!ticket_.gates.empty() && !regions_.has_allocated(to))) regions_.check();
    pages_.write(to, from, bytes);
  }

  Device& device_;
  Module& module_;
  const Module::Entry& entry_;
  const VccLaunch& launch_;
  Ticket& ticket_;
  std::vector<std::uint64_t> arguments_;
  std::vector<VccAddress> cells_;  // for each of those: where it will be, or 0
  std::vector<VccAddress> result_cells_;
  RegionQueue regions_;
  Pages pages_;
  std::uint64_t trips_ = 0;  // of the control code's loops
  std::optional<std::string> error_;
};

}  // namespace

Ticket& start(Device& device, Module& module, std::uint32_t entry, const VccLaunch& launch,
              std::span<const VccLateArgument> late) {
  const auto turn = device.turn();
  Ticket& ticket = device.open_ticket();
  try {
    Run run(device, module, module.entries.at(entry), launch, ticket);
    run.take(late);
    run.perform();
  } catch (const std::exception&) {
    device.close_ticket(ticket);
    throw;
  }
  return ticket;
}

void finish(Device& device, Ticket& ticket, std::uint64_t* results) {
  const auto turn = device.turn();
  const std::unique_ptr<Ticket, std::function<void(Ticket*)>> closer(&ticket,
                                                                     [&](Ticket* own) { device.close_ticket(*own); });
  if (!ticket.is_settled) device.wait();
  throw_if_failed(device, ticket);
  for (const std::size_t slot : ticket.late_results) results[slot] = ticket.results[slot];
}

}  // namespace vcc::gpu
