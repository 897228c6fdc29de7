#include <array>
#include <charconv>
#include <memory>

#include "drivers/builtin.hpp"
#include "drivers/hexagon/chip.hpp"
#include "edf/machine.hpp"
#include "support/guarded.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::hexagon {
namespace {

constexpr std::uint32_t chips = 4;
constexpr std::uint64_t most_memory = std::uint64_t{2} << 30;

std::uint64_t memory_bytes() {
  const std::uint64_t bytes = size_setting("VCC_HEXAGON_MEMORY").value_or(std::uint64_t{1} << 30);
  if (bytes > most_memory) throw Error(cat("VCC_HEXAGON_MEMORY is at most ", byte_size(most_memory)));
  return bytes;
}

std::optional<double> timeout() {
  const auto text = environment("VCC_TIMEOUT");
  if (!text) return std::nullopt;
  double seconds = 0;
  const char* const last = text->data() + text->size();
  if (std::from_chars(text->data(), last, seconds).ptr != last || !(seconds > 0 && seconds <= 1e6))
    throw Error(cat("VCC_TIMEOUT is '", *text, "', which is not a number of seconds above 0, such as 2.5"));
  return seconds;
}

Chip& chip_of(VccDevice* device) { return *reinterpret_cast<Chip*>(device); }

VccStatus describe(std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  if (index >= chips) return failed(why, "there is no such chip");
  return guarded(why, [&] {
    static const std::array<const char*, 2> levels{edf::levels_of(edf::Architecture::Hexagon).front(), nullptr};
    if (const std::string obstacle = Transport::obstacle(); !obstacle.empty()) throw Error(obstacle);
    *info = {.model = "Hexagon v67 with HVX, under QEMU",
             .target = "hexagon",
             .levels = levels.data(),
             .memory_bytes = memory_bytes(),
             .cores = HEXAGON_CORES,
             .pointer_bits = 32,
             .flags = VCC_DEVICE_EMULATED,
             .preference = 0,
             .features = nullptr};
  });
}

VccStatus open(std::uint32_t index, VccCores cores, VccDevice** device, VccMessage* why) {
  return guarded(why, [&] {
    const std::string name = index == 0 ? "hexagon" : cat("hexagon:", index);
    *device = reinterpret_cast<VccDevice*>(new Chip(name, cores.count, memory_bytes(), timeout()));
  });
}

VccStatus allocate(VccDevice* device, std::uint64_t bytes, VccAddress* address, VccMessage* why) {
  return guarded(why, [&] { *address = chip_of(device).allocate(bytes); });
}

VccStatus write(VccDevice* device, VccAddress to, const void* from, std::uint64_t bytes, VccMessage* why) {
  return guarded(why, [&] { chip_of(device).write(to, from, bytes); });
}

VccStatus read(VccDevice* device, void* to, VccAddress from, std::uint64_t bytes, VccMessage* why) {
  return guarded(why, [&] { chip_of(device).read(to, from, bytes); });
}

VccStatus load(VccDevice* device, const VccImage* image, VccModule** module, VccMessage* why) {
  return guarded(why, [&] { *module = reinterpret_cast<VccModule*>(new Module(chip_of(device).load(*image))); });
}

// A lost device has nothing left to unload.
void unload(VccDevice* device, VccModule* handle) {
  const std::unique_ptr<Module> module(reinterpret_cast<Module*>(handle));
  VccMessage ignored;
  guarded(&ignored, [&] { chip_of(device).unload(*module); });
}

VccStatus run(VccDevice* device, VccModule* module, std::uint32_t entry, const VccLaunch* launch, VccMessage* why) {
  return guarded(why, [&] { chip_of(device).run(*reinterpret_cast<Module*>(module), entry, *launch); });
}

}  // namespace
}  // namespace vcc::hexagon

const VccDriver& vcc::drivers::hexagon() {
  using namespace vcc::hexagon;
  static constexpr VccDriver driver{
      .version = VCC_DRIVER_VERSION,
      .name = "hexagon",
      .describe = vcc::hexagon::describe,
      .open = vcc::hexagon::open,
      .close = [](VccDevice* device) { delete &chip_of(device); },
      .allocate = vcc::hexagon::allocate,
      .free = [](VccDevice* device, VccAddress address, std::uint64_t bytes) { chip_of(device).free(address, bytes); },
      .write = vcc::hexagon::write,
      .read = vcc::hexagon::read,
      .load = load,
      .unload = unload,
      .run = run,
      .finalize = nullptr,
      .assemble = nullptr,
      .copy = nullptr};
  return driver;
}
