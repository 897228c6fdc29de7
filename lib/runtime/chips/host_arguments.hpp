// The host's memory that one launch is given for its spans and pointers, or from C, for any tensor that has no
// buffer. The chips share it while this or the launch lives.
#pragma once

#include <memory_resource>

#include "runtime/chips/group.hpp"

namespace vcc::detail {

// Whether the argument for this tensor is such memory.
inline bool is_on_host(const edf::TensorUse& tensor, const Buffer* buffer) {
  return tensor.is_span && (buffer == nullptr || buffer->owner() == nullptr);
}

class HostArguments {
 public:
  // Of one chip, or of several.
  HostArguments(Chip& chip, const Kernel& kernel, const Arguments& given);
  HostArguments(ChipGroup& chips, const Kernel& kernel, const Arguments& given);

  // With the device's addresses and buffers in place of the host's.
  Arguments arguments() const { return arguments_; }

 private:
  template <class Share>
  void share_each(const Kernel& kernel, Share share);

  Arguments arguments_;
  std::array<std::byte, 1024> room_;  // a small launch is mostly calls of malloc
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Slot> slots_{&memory_};
  std::pmr::vector<Buffer*> buffers_{&memory_};
  std::pmr::vector<BufferRef> shared_{&memory_};  // each writes its cells back as it goes
};

}  // namespace vcc::detail
