// An image, loaded: its control code in this process, and its kernels and constants on the device.
#pragma once

#include <vector>

#include "drivers/gpu/device.hpp"
#include "drivers/native/loaded_image.hpp"
#include "edf/control_abi.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::gpu {

struct Module {
  Module(Device& device, const VccImage& source);

  struct Entry {
    edf::EntryFunction control;
    edf::GpuBias bias;
    std::vector<std::size_t> late_slots;
  };

  struct Region {
    std::vector<std::unique_ptr<Kernel>> kernels;
    std::unique_ptr<Kernel> merge;
  };

  edf::GpuImage image;  // with each kernel's `most_threads` cut to what the device allows
  native::LoadedImage control;
  std::vector<Entry> entries;
  Block constants;
  Block words;  // for a row that is too long to pass
  std::unique_ptr<Code> code;
  std::vector<Region> regions;
};

}  // namespace vcc::gpu
