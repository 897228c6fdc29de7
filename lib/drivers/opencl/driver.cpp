// Device addresses are pointers of coarse-grained shared virtual memory, which the host never follows.
#include "drivers/gpu/driver.hpp"

#include <algorithm>

#include "drivers/builtin.hpp"
#include "drivers/gpu/strided_copy.hpp"
#include "drivers/opencl/card.hpp"
#include "support/guarded.hpp"

namespace vcc::opencl {
namespace {

using Owned = std::unique_ptr<void, Result (*)(Handle)>;

void* pointer(VccAddress address) { return reinterpret_cast<void*>(address); }

class Kernel final : public gpu::Kernel {
 public:
  Kernel(const Card& card, Handle queue, Handle program, const std::string& name)
      : api_(card.api()),
        queue_(queue),
        kernel_(api_.create_kernel.make(program, name.c_str()), api_.release_kernel.call) {
    api_.kernel_info(kernel_.get(), card.device(), MostThreads, sizeof most_threads_, &most_threads_, nullptr);
  }

  std::uint32_t most_threads() const override { return static_cast<std::uint32_t>(most_threads_); }

  void launch(const gpu::Grid& grid, std::span<std::uint64_t> words, std::span<const VccAddress> reachable) override {
    for (unsigned position = 0; position < words.size(); ++position)
      api_.set_argument(kernel_.get(), position, sizeof words[position], &words[position]);
    if (!reachable.empty()) api_.set_info(kernel_.get(), ReachableMemory, reachable.size_bytes(), reachable.data());
    std::array<Size, 3> all{};
    std::array<Size, 3> group{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      group[axis] = grid.threads[axis];
      all[axis] = group[axis] * grid.blocks[axis];
    }
    api_.launch(queue_, kernel_.get(), 3, nullptr, all.data(), group.data(), 0, nullptr, nullptr);
  }

 private:
  const Api& api_;
  Handle queue_;
  Owned kernel_;
  Size most_threads_ = 0;
};

class Code final : public gpu::Code {
 public:
  Code(Card& card, Handle queue, const std::string& kernels)
      : card_(card),
        queue_(queue),
        program_(card.api().create_program.make(card.context(), kernels.data(), kernels.size()),
                 card.api().release_program.call) {
    Handle device = card.device();
    try {
      card.api().build(program_.get(), 1, &device, card.build_options().c_str(), nullptr, nullptr);
    } catch (const Error& error) {
      std::string log = card.api().build_info.text(program_.get(), device, BuildLog);
      std::ranges::replace(log, '\n', ' ');
      throw Error(cat(error.what(), ": ", log));
    }
  }

  std::unique_ptr<gpu::Kernel> find(const std::string& name) override {
    return std::make_unique<Kernel>(card_, queue_, program_.get(), name);
  }

 private:
  const Card& card_;
  Handle queue_;
  Owned program_;
};

class Queue final : public gpu::CommandQueue {
 public:
  explicit Queue(Card& card)
      : card_(card),
        api_(card.api()),
        context_(card.context()),
        queue_(api_.create_queue.make(context_, card.device(), nullptr), api_.release_queue.call) {}

  bool has_warps() const override { return false; }
  std::string_view copy_kernels() const override { return gpu::copy_kernels_for_opencl(); }

  VccAddress allocate(std::uint64_t bytes) override {
    // The default alignment is that of the largest type, which has 128 bytes.
    const void* address = api_.allocate.call(context_, card_.memory_flags(), bytes, 0);
    if (address == nullptr)
      throw Error(cat("out of memory: OpenCL cannot allocate ", byte_size(bytes), " in one piece"));
    return reinterpret_cast<VccAddress>(address);
  }

  // clSVMFree does not wait for the kernels that still use the memory.
  void free(VccAddress address) noexcept override {
    api_.finish.call(queue_.get());
    api_.free.call(context_, pointer(address));
  }

  std::unique_ptr<gpu::Code> load(const std::string& kernels) override {
    return std::make_unique<Code>(card_, queue_.get(), kernels);
  }

  gpu::HostBuffer host_buffer(std::uint64_t bytes) override { return {new char[bytes], std::default_delete<char[]>()}; }

  void upload(VccAddress to, const void* from, std::uint64_t bytes) override { move(pointer(to), from, bytes, false); }
  void download(void* to, VccAddress from, std::uint64_t bytes) override { move(to, pointer(from), bytes, false); }
  void copy(VccAddress to, VccAddress from, std::uint64_t bytes) override {
    move(pointer(to), pointer(from), bytes, false);
  }
  void flush() override { api_.flush(queue_.get()); }

  void write(VccAddress to, const void* from, std::uint64_t bytes) override { move(pointer(to), from, bytes, true); }
  void read(void* to, VccAddress from, std::uint64_t bytes) override { move(to, pointer(from), bytes, true); }
  void finish() override { api_.finish(queue_.get()); }

  void admit(VccAddress, std::uint64_t) override {
    throw Error(
        "an OpenCL device cannot borrow memory, since vcc has an OpenCL context of its own; use Context::share or "
        "to_hbm");
  }

 private:
  void move(void* to, const void* from, std::uint64_t bytes, bool waits) const {
    if (bytes != 0) api_.copy(queue_.get(), waits ? 1 : 0, to, from, bytes, 0, nullptr, nullptr);
  }

  Card& card_;
  const Api& api_;
  Handle context_;
  Owned queue_;
};

}  // namespace
}  // namespace vcc::opencl

const VccDriver& vcc::drivers::opencl() {
  using namespace vcc::opencl;
  static const VccDriver driver = [] {
    VccDriver made = gpu::common_driver();
    made.name = "opencl";
    made.describe = [](std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
      return guarded(why, [&] { *info = Card::at(index).info(); });
    };
    made.open = [](std::uint32_t index, VccCores, VccDevice** device, VccMessage* why) {
      return guarded(why, [&] { *device = gpu::open_device(std::make_unique<Queue>(Card::at(index))); });
    };
    return made;
  }();
  return driver;
}
