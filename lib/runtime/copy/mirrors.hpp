// Context::share on a device that cannot reach the host's memory. A copy goes there when work first uses it, and what
// was written comes back at sync(), or when the tensor is gone. After a sync() the program may have written too, so
// the next use sends it again.
#pragma once

#include <map>
#include <vector>

#include "edf/signature.hpp"
#include "layout/copy_plan.hpp"
#include "runtime/memory/buffer.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

class Mirrors {
 public:
  explicit Mirrors(DeviceMemory& memory) : memory_(memory) {}

  // The device's buffer for that memory, which is a mirror only if the device cannot reach it.
  BufferRef share(const Window& host, bool writable);
  bool empty();

  // For a launch whose arguments have several copies of the same memory, of which it writes one or takes one as a span.
  // Each such group gets one copy in place of its own, so that they overlap on the device as on the host. This changes
  // `buffers` and the addresses in `slots`.
  void join_overlapping(const edf::SlotRow& row, std::span<Slot> slots, std::span<BufferRef> buffers);

  // For queued work: the first for each buffer that it uses, and then the second for each that it writes.
  void prepare(const Buffer& buffer);
  void mark_written(const Buffer& buffer);

  // Must be in the queue's order.
  void return_to_host();

 private:
  enum class Newer { Host, Neither, Device };

  // The cells of one shared tensor.
  struct Part {
    char* begin;
    Index cell_size;
    std::vector<layout::Box> cells;
  };

  struct Mirror {
    char* begin;
    char* end;
    std::vector<Part> parts;  // what goes back to the host
    Newer newer = Newer::Host;

    bool overlaps(const Mirror& other) const { return this != &other && begin < other.end && other.begin < end; }
  };

  BufferRef add(Mirror mirror, Index cell_size, const std::vector<BufferRef>& originals);
  BufferRef join(const std::vector<BufferRef>& members);
  Mirror* find(const Buffer& buffer);
  void write_back(VccAddress address, Mirror& mirror) const;
  void remove(VccAddress address) noexcept;

  DeviceMemory& memory_;
  ForkSafeMutex mutex_;
  std::map<VccAddress, Mirror> mirrors_;
};

}  // namespace vcc::detail
