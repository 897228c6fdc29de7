// The memory that one run of a kernel prints into (edf/print_abi.hpp).
#pragma once

#include <span>
#include <string>

#include "runtime/memory/buffer.hpp"

namespace vcc::detail {

class PrintBuffer {
 public:
  explicit PrintBuffer(DeviceMemory& memory);

  VccAddress address() const { return buffer_.get()->address(); }

  // To standard output, with a warning if some was dropped.
  void print(std::span<const std::string> formats, const std::string& kernel) const;

 private:
  const Device& device_;
  BufferRef buffer_;
};

}  // namespace vcc::detail
