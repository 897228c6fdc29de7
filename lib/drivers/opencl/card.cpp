#include "drivers/opencl/card.hpp"
#include "edf/machine.hpp"

#include <array>
#include <deque>
#include <mutex>

namespace vcc::opencl {
namespace {

template <class T>
T query(const Api& api, Handle device, Query what) {
  T value{};
  api.device_info(device, what, sizeof value, &value, nullptr);
  return value;
}

bool is_cpu(const Api& api, Handle device) { return (query<Bits>(api, device, DeviceType) & cpu_device) != 0; }

// An empty list is reported as an error.
template <class List, class... Arguments>
std::vector<Handle> all_of(const List& list, Arguments... arguments) {
  unsigned count = 0;
  if (list.call(arguments..., 0, nullptr, &count) != 0 || count == 0) return {};
  std::vector<Handle> handles(count);
  list(arguments..., count, handles.data(), nullptr);
  return handles;
}

// A device from before OpenCL 2.1 does not know these questions.
const char* shortcoming(const Api& api, Handle device) {
  try {
    const std::string languages = api.device_info.text(device, Languages);
    const std::size_t last = languages.rfind("SPIR-V_1.");
    if (last == std::string::npos) return "takes no SPIR-V";
    if (languages.find("SPIR-V_1.2") == std::string::npos && languages[last + 9] < '2') return "takes no SPIR-V 1.2";
    if ((query<Bits>(api, device, SharedMemory) & coarse_grained) == 0) return "has no shared virtual memory";
    return query<unsigned>(api, device, AddressBits) != 64 ? "has no 64-bit addresses" : nullptr;
  } catch (const Error&) {
    return "takes no SPIR-V";
  }
}

struct Cards {
  Cards() {
    std::vector<Handle> devices;
    std::vector<std::string> faults;
    for (Handle platform : all_of(api.platforms)) {
      for (Handle device : all_of(api.devices, platform, any_device)) {
        if (const char* fault = shortcoming(api, device)) {
          faults.push_back(cat(api.device_info.text(device, DeviceName), ' ', fault));
        } else {
          devices.push_back(device);
        }
      }
    }
    if (devices.empty()) throw Error(faults.empty() ? "OpenCL lists no device" : join(faults, "; "));
    for (const bool cpus : {false, true})
      for (Handle device : devices)
        if (is_cpu(api, device) == cpus) usable.emplace_back(api, device);
  }

  Api api;
  std::deque<Card> usable;
};

}  // namespace

Card& Card::at(std::uint32_t index) {
  std::deque<Card>& cards = gpu::started<Cards>("OpenCL").usable;
  if (index >= cards.size()) throw Error("there is no such device");
  return cards[index];
}

Card::Card(const Api& api, Handle device)
    : api_(api),
      device_(device),
      model_(api.device_info.text(device, DeviceName)),
      features_(api.device_info.text(device, DriverVersion)),
      is_intel_gpu_(query<unsigned>(api, device, VendorNumber) == intel &&
                    (query<Bits>(api, device, DeviceType) & gpu_device) != 0) {}

VccDeviceInfo Card::info() const {
  static const std::array<const char*, 2> levels{edf::levels_of(edf::Architecture::Spirv).front(), nullptr};
  return {.model = model_.c_str(),
          .target = "opencl",
          .levels = levels.data(),
          .memory_bytes = query<std::uint64_t>(api_, device_, MemoryBytes),
          .cores = query<unsigned>(api_, device_, ComputeUnits),
          .pointer_bits = 64,
          .flags = 0,
          .preference = is_cpu(api_, device_) ? 0 : 20,
          .features = features_.c_str()};
}

std::string Card::build_options() const {
  const bool can_round = (query<Bits>(api_, device_, FloatArithmetic) & rounds_correctly) != 0;
  return cat(can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "",
             is_intel_gpu_ ? " -cl-intel-greater-than-4GB-buffer-required" : "");
}

Handle Card::context() {
  const std::lock_guard lock(mutex_);
  if (context_ == nullptr) context_ = api_.create_context.make(nullptr, 1U, &device_, nullptr, nullptr);
  return context_;
}

}  // namespace vcc::opencl
