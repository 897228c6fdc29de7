// A change of layout, on the card.
#pragma once

#include <vector>

#include "drivers/gpu/command_queue.hpp"

namespace vcc::gpu {

struct StridedCopy {
  VccAddress to;
  VccAddress from;
  std::uint64_t cell_bytes;
  std::vector<VccCopyLoop> loops;
};

// copy_strided.c
class CopyKernel {
 public:
  explicit CopyKernel(CommandQueue& commands);

  void launch(const StridedCopy& copy, std::span<const VccAddress> reachable) const;

 private:
  void launch_units(StridedCopy copy, std::span<const VccAddress> reachable) const;

  std::unique_ptr<Code> code_;
  std::unique_ptr<Kernel> kernel_;
};

// That kernel as PTX and as SPIR-V. They are empty in a runtime that was built without Clang.
std::string_view copy_kernels_for_cuda();
std::string_view copy_kernels_for_opencl();

}  // namespace vcc::gpu
