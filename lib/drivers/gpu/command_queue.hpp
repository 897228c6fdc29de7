// What differs between CUDA and OpenCL: one device, with one queue that runs in order. Failures are a vcc::Error.
#pragma once

#include <vcc/driver.h>

#include <array>
#include <memory>
#include <span>
#include <string>

namespace vcc::gpu {

// The first of each runs along the region's last index.
struct Grid {
  std::array<std::uint32_t, 3> blocks{1, 1, 1};
  std::array<std::uint32_t, 3> threads{1, 1, 1};
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  // In a block, on this device.
  virtual std::uint32_t most_threads() const = 0;

  // Returns once it is queued. `reachable` has the start of each allocation that it may use.
  virtual void launch(const Grid& grid, std::span<std::uint64_t> words, std::span<const VccAddress> reachable) = 0;
};

// It outlives its kernels.
class Code {
 public:
  virtual ~Code() = default;
  virtual std::unique_ptr<Kernel> find(const std::string& name) = 0;
};

// Memory of the host's that a queued copy may use.
using HostBuffer = std::shared_ptr<char>;

class CommandQueue {
 public:
  virtual ~CommandQueue() = default;

  // Whether teams of 32 threads can share a block.
  virtual bool has_warps() const = 0;

  // copy_strided.c, for `load`.
  virtual std::string_view copy_kernels() const = 0;

  // These may be called at any time. `free` waits for what is queued.
  virtual VccAddress allocate(std::uint64_t bytes) = 0;
  virtual void free(VccAddress address) noexcept = 0;
  virtual HostBuffer host_buffer(std::uint64_t bytes) = 0;
  virtual std::unique_ptr<Code> load(const std::string& kernels) = 0;

  // The rest are called one at a time, and come after what is queued. These only queue.
  virtual void upload(VccAddress to, const void* host_buffer, std::uint64_t bytes) = 0;
  virtual void download(void* host_buffer, VccAddress from, std::uint64_t bytes) = 0;
  virtual void copy(VccAddress to, VccAddress from, std::uint64_t bytes) = 0;

  // Sees to it that what is queued begins.
  virtual void flush() {}

  // These wait. The first two are for large amounts, in any memory of the host's.
  virtual void write(VccAddress to, const void* from, std::uint64_t bytes) = 0;
  virtual void read(void* to, VccAddress from, std::uint64_t bytes) = 0;
  virtual void finish() = 0;

  // Throws unless kernels can use this memory, which the program has allocated by other means.
  virtual void admit(VccAddress address, std::uint64_t bytes) = 0;
};

}  // namespace vcc::gpu
