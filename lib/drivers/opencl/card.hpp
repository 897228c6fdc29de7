// One OpenCL device that takes SPIR-V and has shared virtual memory, for the whole process.
#pragma once

#include <vcc/driver.h>

#include "drivers/opencl/api.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::opencl {

class Card {
 public:
  // GPUs come first. Throws vcc::Error past the last.
  static Card& at(std::uint32_t index);

  Card(const Api& api, Handle device);

  VccDeviceInfo info() const;
  const Api& api() const { return api_; }
  Handle device() const { return device_; }
  std::string build_options() const;
  Bits memory_flags() const { return readable_and_writable | (is_intel_gpu_ ? of_any_size : 0); }

  // Made at the first call, and kept for good.
  Handle context();

 private:
  const Api& api_;
  Handle device_;
  std::string model_;
  std::string features_;
  bool is_intel_gpu_;  // which caps an allocation at 4 GB, unless it and the kernels are flagged
  ForkSafeMutex mutex_;
  Handle context_ = nullptr;
};

}  // namespace vcc::opencl
