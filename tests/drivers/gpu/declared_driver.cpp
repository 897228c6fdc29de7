// The device "declared": the GPU drivers' common part, on the interpreter. A kernel may touch only the allocations that
// its launch declares, as OpenCL demands and as no implementation for CPUs checks.
#include <vcc/error.hpp>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "drivers/gpu/driver.hpp"
#include "drivers/gpu/strided_copy.hpp"
#include "edf/machine.hpp"
#include "ptx/run.hpp"
#include "support/guarded.hpp"

namespace vcc::test {
namespace {

constexpr std::uint64_t memory_bytes = std::uint64_t{4} << 30;

void* at(VccAddress address) { return reinterpret_cast<void*>(address); }

class Memory {
 public:
  VccAddress allocate(std::uint64_t bytes) {
    if (bytes > memory_bytes) throw Error("out of memory");
    const auto address = reinterpret_cast<VccAddress>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
    const std::lock_guard lock(mutex_);
    ends_[address] = address + bytes;
    return address;
  }

  void free(VccAddress address) {
    const std::lock_guard lock(mutex_);
    ends_.erase(address);
    std::free(at(address));
  }

  ptx::Allocations only(std::span<const VccAddress> starts) {
    const std::lock_guard lock(mutex_);
    ptx::Allocations some;
    for (const VccAddress start : starts) some[start] = ends_.at(start);
    return some;
  }

 private:
  std::mutex mutex_;
  ptx::Allocations ends_;
};

struct Kernel final : gpu::Kernel {
  Kernel(const ptx::Kernel& code, Memory& memory) : code(code), memory(memory) {}

  std::uint32_t most_threads() const override { return code.most_threads; }

  void launch(const gpu::Grid& grid, std::span<std::uint64_t> words, std::span<const VccAddress> reachable) override {
    ptx::run(code, {grid.blocks, grid.threads, {words.begin(), words.end()}}, memory.only(reachable));
  }

  const ptx::Kernel& code;
  Memory& memory;
};

struct Code final : gpu::Code {
  Code(const std::string& text, Memory& memory) : module(ptx::parse(text)), memory(memory) {}

  std::unique_ptr<gpu::Kernel> find(const std::string& name) override {
    return std::make_unique<Kernel>(module.at(name), memory);
  }

  ptx::Module module;
  Memory& memory;
};

// Does each thing at once.
struct Commands final : gpu::CommandQueue {
  bool has_warps() const override { return true; }
  std::string_view copy_kernels() const override { return gpu::copy_kernels_for_cuda(); }

  VccAddress allocate(std::uint64_t bytes) override { return memory.allocate(bytes); }
  void free(VccAddress address) noexcept override { memory.free(address); }
  gpu::HostBuffer host_buffer(std::uint64_t bytes) override {
    return {static_cast<char*>(std::malloc(bytes)), std::free};
  }
  std::unique_ptr<gpu::Code> load(const std::string& text) override { return std::make_unique<Code>(text, memory); }

  void upload(VccAddress to, const void* from, std::uint64_t bytes) override { std::memcpy(at(to), from, bytes); }
  void download(void* to, VccAddress from, std::uint64_t bytes) override { std::memcpy(to, at(from), bytes); }
  void copy(VccAddress to, VccAddress from, std::uint64_t bytes) override { upload(to, at(from), bytes); }
  void write(VccAddress to, const void* from, std::uint64_t bytes) override { upload(to, from, bytes); }
  void read(void* to, VccAddress from, std::uint64_t bytes) override { download(to, from, bytes); }
  void finish() override {}
  void admit(VccAddress, std::uint64_t) override { throw Error("this device lends no memory"); }

  Memory memory;
};

VccStatus describe(std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  static const std::array<const char*, 2> levels{edf::levels_of(edf::Architecture::Nvptx).front(), nullptr};
  return guarded(why, [&] {
    if (index != 0) throw Error("there is only one");
    *info = {"an interpreter of PTX", "cuda", levels.data(), memory_bytes, 1, 64, VCC_DEVICE_EMULATED, 0, ""};
  });
}

}  // namespace
}  // namespace vcc::test

const VccDriver* vcc_driver() {
  static const VccDriver driver = [] {
    VccDriver made = vcc::gpu::common_driver();
    made.name = "declared";
    made.describe = vcc::test::describe;
    made.open = [](std::uint32_t, VccCores, VccDevice** device, VccMessage*) {
      *device = vcc::gpu::open_device(std::make_unique<vcc::test::Commands>());
      return VCC_OK;
    };
    return made;
  }();
  return &driver;
}
