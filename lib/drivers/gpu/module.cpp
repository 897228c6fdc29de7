#include "drivers/gpu/module.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <bit>

#include "edf/gpu_abi.hpp"
#include "support/text.hpp"

namespace vcc::gpu {
namespace {

std::uint64_t longest_indirect_row(const edf::GpuImage& image) {
  std::uint64_t words = 0;
  for (const edf::GpuRegion& region : image.regions)
    if (region.words > edf::most_direct_words) words = std::max<std::uint64_t>(words, region.words);
  return words * sizeof(std::uint64_t);
}

void relocate(edf::GpuImage& image, VccAddress base) {
  for (const std::uint64_t place : image.relocations) {
    VccAddress address = 0;
    std::memcpy(&address, image.constants.data() + place, sizeof address);
    address += base;
    std::memcpy(image.constants.data() + place, &address, sizeof address);
  }
}

}  // namespace

Module::Module(Device& device, const VccImage& source)
    : image(edf::decode_gpu_image({static_cast<const char*>(source.code), source.code_size})),
      control(drivers::HostElfFile(image.control)),
      constants(device, image.constants.size()),
      failure(device, std::ranges::any_of(image.regions, &edf::GpuRegion::can_fail) ? sizeof(edf::FailureRecord) : 0),
      words(device, longest_indirect_row(image)) {
  const drivers::HostElfFile file(image.control);
  for (const char* symbol : std::span(source.entries, source.entry_count)) {
    const auto entry = image.entries.find(symbol);
    if (entry == image.entries.end()) throw Error(cat("its code lacks the function '", symbol, "'"));
    entries.push_back(
        {reinterpret_cast<edf::EntryFunction>(control.find(file, entry->second.control)), entry->second.bias});
  }

  if (!image.regions.empty()) code = device.commands().load(image.kernels);
  for (edf::GpuRegion& region : image.regions) {
    auto& found = kernels.emplace_back();
    for (edf::GpuKernel& kernel : region.kernels)
      kernel.most_threads = std::bit_floor(
          std::clamp(found.emplace_back(code->find(kernel.name))->most_threads(), 1U, kernel.most_threads));
  }

  relocate(image, constants.address());
  const auto turn = device.turn();
  if (constants.address() != 0)
    device.commands().write(constants.address(), image.constants.data(), image.constants.size());
  const edf::FailureRecord clear{};
  if (failure.address() != 0) device.commands().write(failure.address(), &clear, sizeof clear);
  for (std::string* used : {&image.constants, &image.control, &image.kernels}) std::string().swap(*used);
}

}  // namespace vcc::gpu
