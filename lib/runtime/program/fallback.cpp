#include "runtime/program/fallback.hpp"

#include <vcc/error.hpp>

#include <map>

#include "drivers/builtin.hpp"
#include "runtime/program/failure.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

void call(const Kernel& kernel, KernelHost& host, const Slot* arguments, Slot* results) {
  try {
    call_catching_failures([&] { kernel.original(&host, arguments, results); });
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    throw Error("the kernel threw something that is not a std::exception");
  }
}

struct Staged {
  BufferRef copy;
  bool written = false;
};

void* pointer_to(const BufferRef& host_buffer) { return reinterpret_cast<void*>(host_buffer.get()->address()); }

}  // namespace

std::unique_ptr<StandIn> StandIn::of(const Program& program, DeviceMemory& memory) {
  if (program.problem().empty() || memory.device().has_host_memory()) return nullptr;
  const std::vector<DeviceListing> hosts = devices_of(drivers::native());
  if (hosts.empty()) return nullptr;
  const auto native =
      std::make_shared<DeviceMemory>(hosts.front(), memory.settings(), memory.queue().shared_from_this());
  auto made = std::make_unique<StandIn>(native, program.kernel());
  return made->program.module() != nullptr && !made->program.is_checked() ? std::move(made) : nullptr;
}

void fall_back(const Kernel& kernel, const StandIn* stand_in, KernelHost& host, std::span<const Slot> arguments,
               const std::vector<BufferRef>& buffers, std::span<Slot> results) {
  const Device& device = host.memory->device();
  if (device.has_host_memory()) return call(kernel, host, arguments.data(), results.data());

  std::map<Buffer*, Staged> staged;
  std::vector<Slot> host_arguments(arguments.begin(), arguments.end());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const edf::TensorUse& tensor = kernel.signature.parameters.tensors[i];
    Buffer* buffer = buffers[i].get();
    Staged& stage = staged[buffer];
    if (stage.copy.get() == nullptr) {
      stage.copy = Buffer::create(nullptr, static_cast<Index>(buffer->bytes()), 1);
      device.read(pointer_to(stage.copy), buffer->address(), buffer->bytes());
    }
    stage.written |= tensor.writable;
    if (host_arguments[tensor.first_slot].address != nullptr)
      host_arguments[tensor.first_slot].bits += static_cast<Index>(stage.copy.get()->address() - buffer->address());
  }

  KernelHost on_host{stand_in != nullptr ? stand_in->memory.get() : nullptr, {}};
  if (stand_in != nullptr) {
    const Program& program = stand_in->program;
    program.module()->first_allowed(Fit(program.signature(), host_arguments)).run(on_host, host_arguments, results);
  } else {
    call(kernel, on_host, host_arguments.data(), results.data());
  }

  std::map<VccAddress, VccAddress> device_addresses;
  for (const auto& [buffer, stage] : staged) {
    if (stage.written) device.write(buffer->address(), pointer_to(stage.copy), buffer->bytes());
    device_addresses[stage.copy.get()->address()] = buffer->address();
  }
  for (const BufferRef& returned : on_host.buffers) {
    const VccAddress address = host.allocate(static_cast<Index>(returned.get()->bytes()));
    device.write(address, pointer_to(returned), returned.get()->bytes());
    device_addresses[returned.get()->address()] = address;
  }
  for (const edf::TensorUse& tensor : kernel.signature.result.tensors) {
    Index& address = results[tensor.first_slot].bits;
    address = static_cast<Index>(device_addresses[static_cast<VccAddress>(address)]);
  }
}

}  // namespace vcc::detail
