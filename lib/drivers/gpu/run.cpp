#include "drivers/gpu/run.hpp"

#include <vcc/error.hpp>

#include <optional>
#include <utility>

#include "drivers/gpu/geometry.hpp"
#include "drivers/gpu/pages.hpp"
#include "edf/gpu_abi.hpp"
#include "support/ieee_arithmetic.hpp"
#include "support/loop_clock.hpp"
#include "support/text.hpp"

namespace vcc::gpu {
namespace {

class Run : public edf::Host {
 public:
  Run(Device& device, Module& module, const Module::Entry& entry, const VccLaunch& launch)
      : Host{nullptr, on_allocate, on_release, on_fail, nullptr, on_launch, on_read, on_write, on_constants},
        device_(device),
        commands_(device.commands()),
        module_(module),
        entry_(entry),
        launch_(launch),
        pages_(device) {
    for (const Block* own : {&module.constants, &module.failure, &module.words}) reach(own->address());
    for (const std::uint64_t slot : std::span(launch.arguments, launch.argument_count)) reach(slot);
  }

  void perform() {
    const IeeeArithmetic arithmetic;
    entry_.control(this, launch_.arguments, launch_.results);
    attempt(this, [&] {
      check_last_region();
      pages_.flush();
      if (is_busy_) commands_.finish();
    });
    if (error_) throw Error(*error_);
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
    attempt(host, [&] { address = of(host).allocate_tensor(static_cast<std::uint64_t>(bytes)); });
    return reinterpret_cast<void*>(address);
  }

  static void on_release(Host* host, void* address) {
    attempt(host, [&] { of(host).release_tensor(reinterpret_cast<VccAddress>(address)); });
  }

  static void on_fail(Host* host, const char* format, const char* text, std::int64_t a, std::int64_t b,
                      std::int64_t c) {
    attempt(host, [&] {
      const auto fetch = [&](const char* at) { return of(host).memory().read_text(reinterpret_cast<VccAddress>(at)); };
      throw Error(format_failure(fetch(format).c_str(), fetch(text).c_str(), a, b, c));
    });
  }

  static std::int32_t on_launch(Host* host, std::int64_t region, std::uint64_t* words, edf::PartialResults* partials) {
    return attempt(host, [&] { of(host).launch_region(static_cast<std::size_t>(region), words, partials); });
  }

  static std::int32_t on_read(Host* host, void* to, std::uint64_t from, std::int64_t bytes) {
    // LLVM may have made one load of two, of which one was from the arguments.
    const VccLaunch& launch = of(host).launch_;
    if (from - reinterpret_cast<std::uint64_t>(launch.arguments) < launch.argument_count * sizeof *launch.arguments) {
      std::memcpy(to, reinterpret_cast<const void*>(from), static_cast<std::size_t>(bytes));
      return 0;
    }
    return attempt(host, [&] { of(host).memory().read(to, from, static_cast<std::uint64_t>(bytes)); });
  }

  static std::int32_t on_write(Host* host, std::uint64_t to, const void* from, std::int64_t bytes) {
    return attempt(host, [&] { of(host).memory().write(to, from, static_cast<std::uint64_t>(bytes)); });
  }

  static std::uint64_t on_constants(Host* host) { return of(host).module_.constants.address(); }

  void reach(VccAddress address) {
    if (const VccAddress begin = device_.allocation_at(address).begin) reachable_.push_back(begin);
  }

  Pages& memory() {
    check_last_region();
    return pages_;
  }

  VccAddress allocate_tensor(std::uint64_t bytes) {
    check_last_region();
    VccAddress address = 0;
    VccMessage why{};
    if (launch_.allocate(launch_.runtime, bytes, &address, &why) != VCC_OK) throw Error(why.text);
    reach(address);
    return address;
  }

  // The memory may go to another tensor, whose work then comes later in the queue.
  void release_tensor(VccAddress address) {
    pages_.flush();
    std::erase(reachable_, address);
    launch_.release(launch_.runtime, address);
  }

  // Nothing may go on after a region has failed, since it may have been the check that the rest relies on.
  void check_last_region() {
    if (!std::exchange(may_have_failed_, false)) return;
    edf::FailureRecord record{};
    commands_.read(&record, module_.failure.address(), sizeof record);
    is_busy_ = false;
    if (record.taken == 0) return;
    const edf::FailureRecord clear{};
    commands_.write(module_.failure.address(), &clear, sizeof clear);
    record.text.back() = '\0';
    const auto [a, b, c] = record.numbers;
    throw Error(format_failure(pages_.read_text(record.format).c_str(), record.text.data(), a, b, c));
  }

  void launch_region(std::size_t number, std::uint64_t* first_word, edf::PartialResults* partials) {
    const edf::GpuRegion& region = module_.image.regions.at(number);
    memory().flush();
    std::span words(first_word, region.words);
    const Geometry geometry = choose_geometry(region, words, entry_.bias, commands_.has_warps());
    const std::uint64_t partial_bytes = static_cast<std::uint64_t>(geometry.partials) * region.total_words * 8;
    words[edf::Constants] = module_.constants.address();
    words[edf::Failure] = module_.failure.address();
    words[edf::Partials] = partial_bytes != 0 ? commands_.mailbox(partial_bytes) : 0;

    VccAddress row = module_.words.address();
    if (words.size() > edf::most_direct_words) {
      commands_.write(row, words.data(), words.size_bytes());
      words = {&row, 1};
    }
    module_.kernels[number][geometry.kernel]->launch(geometry.grid, words, reachable_);
    is_busy_ = true;
    if (LoopClock::is_running()) commands_.finish();
    may_have_failed_ = region.can_fail;
    if (partial_bytes == 0) return;
    *partials = {commands_.collect(partial_bytes), geometry.partials};
    is_busy_ = false;
    check_last_region();
  }

  Device& device_;
  CommandQueue& commands_;
  Module& module_;
  const Module::Entry& entry_;
  const VccLaunch& launch_;
  Pages pages_;
  std::vector<VccAddress> reachable_;
  bool is_busy_ = false;
  bool may_have_failed_ = false;
  std::optional<std::string> error_;
};

}  // namespace

void run(Device& device, Module& module, std::uint32_t entry, const VccLaunch& launch) {
  const auto turn = device.turn();
  Run(device, module, module.entries.at(entry), launch).perform();
}

}  // namespace vcc::gpu
