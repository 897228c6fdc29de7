#include "runtime/program/original_body.hpp"

#include <vcc/error.hpp>

#include <map>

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

void run_original_body(const Kernel& kernel, KernelHost& host, std::span<const Slot> arguments,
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

  KernelHost stand_in{nullptr, {}};
  call(kernel, stand_in, host_arguments.data(), results.data());

  std::map<VccAddress, VccAddress> device_addresses;
  for (const auto& [buffer, stage] : staged) {
    if (stage.written) device.write(buffer->address(), pointer_to(stage.copy), buffer->bytes());
    device_addresses[stage.copy.get()->address()] = buffer->address();
  }
  for (const BufferRef& returned : stand_in.buffers) {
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
