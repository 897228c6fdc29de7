#include "drivers/hexagon/chip.hpp"

#include "drivers/hexagon/image.hpp"
#include "support/text.hpp"

namespace vcc::hexagon {
namespace {

// An unaligned vector is loaded as the two aligned ones around it, and a short one as a whole one.
constexpr std::uint32_t margin = 1024;

constexpr double least_patience = 2;
constexpr double slowest_bytes_per_second = 1e7;

std::uint32_t narrow(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

}  // namespace

Chip::Chip(std::string name, std::uint32_t cores, std::uint64_t memory_bytes, std::optional<double> timeout)
    : name_(std::move(name)), memory_bytes_(memory_bytes) {
  command({HEXAGON_START, 0, cores, 0});
  const std::uint32_t memory = command({HEXAGON_MAP, 0, narrow(memory_bytes + 2 * margin), 0});
  if (memory == 0)
    throw Error(cat("the emulator has no room for ", byte_size(memory_bytes), "; lower VCC_HEXAGON_MEMORY"));
  heap_.emplace(memory + margin, memory_bytes);
  // Starting the emulator is no hang.
  timeout_ = timeout;
}

// Runs `work` with its deadline. `kernel` is empty unless it runs one. Any other command may take longer for its bytes.
template <class Work>
void Chip::converse(const std::string& kernel, std::uint32_t bytes, Work work) {
  if (!transport_.is_ours())
    throw Error(cat("the device ", name_, " belongs to the process that opened it; after fork, open a new context"));
  const std::lock_guard lock(mutex_);
  if (!loss_.empty()) throw Error(loss_);
  Deadline deadline;
  if (timeout_)
    deadline = std::chrono::steady_clock::now() +
               std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(
                   *timeout_ + (kernel.empty() ? least_patience + bytes / slowest_bytes_per_second : 0)));
  try {
    work(deadline);
  } catch (const Lost& lost) {
    std::string cause = lost.what() + (kernel.empty() ? "" : " while it ran " + kernel);
    if (lost.cause == Lost::Cause::Fault)
      cause = cat(kernel.empty() ? "its firmware" : kernel, " faulted (", lost.what(), ')');
    if (lost.cause == Lost::Cause::Timeout)
      cause = cat(kernel.empty() ? "its firmware" : kernel, " ran past the VCC_TIMEOUT of ", *timeout_, " s");
    loss_ = cat("the device ", name_, " and its tensors are lost, because ", cause, "; open a new context");
    throw Error(loss_);
  }
}

HexagonMessage Chip::next_message(const Deadline& deadline) {
  HexagonMessage message{};
  transport_.receive(&message, sizeof message, deadline);
  return message;
}

std::uint32_t Chip::command(const HexagonMessage& message, const void* data, void* answer) {
  std::uint32_t address = 0;
  converse("", message.size, [&](const Deadline& deadline) {
    transport_.send(&message, sizeof message, deadline);
    if (data != nullptr) transport_.send(data, message.size, deadline);
    address = next_message(deadline).address;
    if (answer != nullptr) transport_.receive(answer, message.size, deadline);
  });
  return address;
}

VccAddress Chip::allocate(std::uint64_t bytes) {
  if (const auto address = heap_->allocate(bytes)) return *address;
  throw Error(cat("out of memory: cannot allocate ", byte_size(bytes), " on ", name_, ", which has ",
                  byte_size(heap_->free_bytes()), " free of ", byte_size(memory_bytes_),
                  "; VCC_HEXAGON_MEMORY sets that"));
}

void Chip::write(VccAddress to, const void* from, std::uint64_t bytes) {
  command({HEXAGON_WRITE, narrow(to), narrow(bytes), 0}, from);
}

void Chip::read(void* to, VccAddress from, std::uint64_t bytes) {
  command({HEXAGON_READ, narrow(from), narrow(bytes), 0}, nullptr, to);
}

Module Chip::load(const VccImage& source) {
  const Image image({static_cast<const char*>(source.code), source.code_size});
  Module module{source.kernel, 0, image.size(), {}};
  for (std::uint32_t i = 0; i < source.entry_count; ++i) module.entries.push_back(image.offset_of(source.entries[i]));
  // A bad relocation shows now, before there is anything to undo.
  image.placed_at(0);
  try {
    module.address = command({HEXAGON_MAP, 0, module.size, 0});
    if (module.address != 0) {
      write(module.address, image.placed_at(module.address).data(), module.size);
      command({HEXAGON_SEAL, module.address, module.size, 0});
    }
  } catch (const Error&) {
    // The device is lost. A launch must say so, and not fall back as if this code were at fault.
    return module;
  }
  if (module.address == 0) throw Error("the device has no room for its code");
  return module;
}

void Chip::unload(const Module& module) { command({HEXAGON_UNMAP, module.address, module.size, 0}); }

void Chip::run(const Module& module, std::uint32_t entry, const VccLaunch& launch) {
  if (launch.argument_count + launch.result_count > HEXAGON_MOST_SLOTS)
    throw Error(cat("the device takes at most ", +HEXAGON_MOST_SLOTS, " slots of arguments and results"));
  converse(module.kernel, 0, [&](const Deadline& deadline) {
    const HexagonMessage start{HEXAGON_RUN, module.address + module.entries.at(entry), narrow(launch.argument_count),
                               narrow(launch.result_count)};
    transport_.send(&start, sizeof start, deadline);
    transport_.send(launch.arguments, launch.argument_count * sizeof *launch.arguments, deadline);

    VccMessage refusal{"the kernel failed and gave no reason"};
    HexagonMessage message = next_message(deadline);
    for (; message.kind == HEXAGON_ALLOCATE || message.kind == HEXAGON_RELEASE; message = next_message(deadline)) {
      if (message.kind == HEXAGON_RELEASE) {
        launch.release(launch.runtime, message.address);
        continue;
      }
      VccAddress address = 0;
      const std::uint64_t bytes = std::uint64_t{message.extra} << 32 | message.size;
      if (launch.allocate(launch.runtime, bytes, &address, &refusal) != VCC_OK) address = 0;
      if (!loss_.empty()) throw Error(loss_);
      const HexagonMessage resume{HEXAGON_RESUME, narrow(address), 0, 0};
      transport_.send(&resume, sizeof resume, deadline);
    }
    if (message.kind == HEXAGON_DONE)
      return transport_.receive(launch.results, launch.result_count * sizeof *launch.results, deadline);

    HexagonFailure failure{};
    transport_.receive(&failure, sizeof failure, deadline);
    auto& [numbers, format, text] = failure;
    format[sizeof format - 1] = text[sizeof text - 1] = '\0';
    throw Error(format[0] == '\0' ? refusal.text : format_failure(format, text, numbers[0], numbers[1], numbers[2]));
  });
}

}  // namespace vcc::hexagon
