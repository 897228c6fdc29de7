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
    if (image.row_words(region) > edf::most_direct_words) words = std::max(words, image.row_words(region));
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
      words(device, longest_indirect_row(image)) {
  const drivers::HostElfFile file(image.control);
  for (const char* symbol : std::span(source.entries, source.entry_count)) {
    const auto entry = image.entries.find(symbol);
    if (entry == image.entries.end()) throw Error(cat("its code lacks the function '", symbol, "'"));
    entries.push_back({reinterpret_cast<edf::EntryFunction>(control.find(file, entry->second.control)),
                       entry->second.bias, entry->second.late_slots});
  }

  if (!image.regions.empty()) code = device.commands().load(image.kernels);
  for (edf::GpuRegion& region : image.regions) {
    auto& [found, merge] = regions.emplace_back();
    if (!region.merge.empty()) merge = code->find(region.merge);
    for (edf::GpuKernel& kernel : region.kernels)
      kernel.most_threads = std::bit_floor(
          std::clamp(found.emplace_back(code->find(kernel.name))->most_threads(), 1U, kernel.most_threads));
  }

  relocate(image, constants.address());
  const auto turn = device.turn();
  device.write(constants.address(), image.constants.data(), image.constants.size());
  for (std::string* used : {&image.constants, &image.control, &image.kernels}) std::string().swap(*used);
}

}  // namespace vcc::gpu
