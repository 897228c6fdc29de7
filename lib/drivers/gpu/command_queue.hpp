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

class CommandQueue {
 public:
  virtual ~CommandQueue() = default;

  // Whether teams of 32 threads can share a block.
  virtual bool has_warps() const = 0;

  // These three may be called at any time.
  virtual VccAddress allocate(std::uint64_t bytes) = 0;
  virtual void free(VccAddress address) noexcept = 0;
  virtual std::unique_ptr<Code> load(const std::string& kernels) = 0;

  // The rest are called one at a time. They come after what is queued, and have finished when they return.
  virtual void write(VccAddress to, const void* from, std::uint64_t bytes) = 0;
  virtual void read(void* to, VccAddress from, std::uint64_t bytes) = 0;
  virtual void copy(VccAddress to, VccAddress from, std::uint64_t bytes) = 0;
  virtual void finish() = 0;

  // Memory that a kernel writes and the host reads at once. Both results last until the next `mailbox`.
  virtual VccAddress mailbox(std::uint64_t bytes) = 0;
  virtual const void* collect(std::uint64_t bytes) = 0;
};

}  // namespace vcc::gpu
