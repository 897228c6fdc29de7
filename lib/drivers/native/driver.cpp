#include <pthread.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "drivers/builtin.hpp"
#include "drivers/native/debug_symbols.hpp"
#include "drivers/native/loaded_image.hpp"
#include "drivers/native/processor.hpp"
#include "edf/control_abi.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/guarded.hpp"
#include "support/host_memory.hpp"
#include "support/ieee_arithmetic.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"
#include "support/thread_pool.hpp"

namespace vcc::native {
namespace {

struct Device {
  VccCores cores;
};

struct Module {
  Module(const drivers::HostElfFile& file, const VccImage& source) : image(file), symbols(file, image.base()) {
    for (std::uint32_t i = 0; i < source.entry_count; ++i)
      entries.push_back(reinterpret_cast<edf::EntryFunction>(image.find(file, source.entries[i])));
  }

  LoadedImage image;
  DebugSymbols symbols;
  std::vector<edf::EntryFunction> entries;
};

// Kept between launches, so that its pages are touched once.
void* thread_scratch(std::uint64_t bytes) {
  struct Block {
    void* address;
    std::uint64_t bytes;
  };
  // A key, unlike a thread_local object, is not destroyed before the static destructors that may still launch.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* block) {
      free_host_memory(static_cast<Block*>(block)->address, static_cast<Block*>(block)->bytes);
    });
    return made;
  }();
  thread_local Block block{nullptr, 0};
  if (block.address != nullptr && block.bytes >= bytes) return block.address;
  const std::uint64_t size = std::max<std::uint64_t>(bytes, 64);
  const Block old = std::exchange(block, {allocate_host_memory(size), size});
  free_host_memory(old.address, old.bytes);
  pthread_setspecific(key, &block);
  return block.address;
}

// One launch, as the compiled code's callbacks see it.
class Run : public edf::Host {
 public:
  Run(const Device& device, const VccLaunch& launch, VccMessage* why)
      : Host{run_tasks, allocate_tensor, release_tensor, record_failure, lend_scratch},
        device_(device),
        launch_(launch),
        why_(why) {}

 private:
  struct Region {
    Run* run;
    edf::TaskFunction function;
    const void* captures;
  };

  static Run& of(Host* host) { return *static_cast<Run*>(host); }

  static std::int32_t run_tasks(Host* host, edf::TaskFunction function, const void* captures, std::int64_t count) {
    Region region{&of(host), function, captures};
    const auto work = [](void* state, std::int64_t task) {
      const auto& [run, body, values] = *static_cast<const Region*>(state);
      return body(run, values, task) == 0;
    };
    ThreadPool::run(of(host).device_.cores.count, work, &region, count, of(host).device_.cores.first);
    return of(host).failed_ ? 1 : 0;
  }

  static void* allocate_tensor(Host* host, std::int64_t bytes) {
    const VccLaunch& launch = of(host).launch_;
    VccAddress address = 0;
    const VccStatus status =
        launch.allocate(launch.runtime, static_cast<std::uint64_t>(bytes), &address, of(host).why_);
    return status == VCC_OK ? reinterpret_cast<void*>(address) : nullptr;
  }

  static void release_tensor(Host* host, void* address) {
    const VccLaunch& launch = of(host).launch_;
    launch.release(launch.runtime, reinterpret_cast<VccAddress>(address));
  }

  static void record_failure(Host* host, const char* format, const char* text, std::int64_t a, std::int64_t b,
                             std::int64_t c) {
    if (!of(host).failed_.exchange(true)) failed(of(host).why_, format_failure(format, text, a, b, c).c_str());
  }

  static void* lend_scratch(Host* host, std::int64_t bytes) {
    try {
      return thread_scratch(static_cast<std::uint64_t>(bytes));
    } catch (const Error& error) {
      record_failure(host, "%s", error.what(), 0, 0, 0);
      return nullptr;
    }
  }

  const Device& device_;
  const VccLaunch& launch_;
  VccMessage* why_;
  std::atomic<bool> failed_{false};
};

// A description must outlive the call, and VCC_CPU_LEVEL may change between calls, so each distinct list is kept.
const char* const* lasting(std::vector<const char*> levels) {
  static auto& mutex = *new ForkSafeMutex;
  static auto& lists = *new std::set<std::vector<const char*>>;
  levels.push_back(nullptr);
  const std::lock_guard lock(mutex);
  return lists.insert(std::move(levels)).first->data();
}

VccStatus describe(std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  if (index != 0) return failed(why, "there is one native device");
  return guarded(why, [&] {
    static const auto& model = *new std::string(processor_model());
    static const auto& features = *new std::string(processor_features());
    *info = {.model = model.c_str(),
             .target = "native",
             .levels = lasting(supported_levels()),
             .memory_bytes = usable_memory(),
             .cores = thread_count(),
             .pointer_bits = 8 * sizeof(void*),
             .flags = VCC_DEVICE_HOST_MEMORY,
             .preference = 10,
             .features = features.c_str()};
  });
}

VccStatus open(std::uint32_t, VccCores cores, VccDevice** device, VccMessage* why) {
  return guarded(why, [&] { *device = reinterpret_cast<VccDevice*>(new Device{cores}); });
}

VccStatus load(VccDevice*, const VccImage* image, VccModule** module, VccMessage* why) {
  return guarded(why, [&] {
    const drivers::HostElfFile file({static_cast<const char*>(image->code), image->code_size});
    *module = reinterpret_cast<VccModule*>(new Module(file, *image));
  });
}

VccStatus run(VccDevice* device, VccModule* module, std::uint32_t entry, const VccLaunch* launch, VccMessage* why) {
  const IeeeArithmetic arithmetic;
  Run host(*reinterpret_cast<Device*>(device), *launch, why);
  const edf::EntryFunction function = reinterpret_cast<Module*>(module)->entries[entry];
  return function(&host, launch->arguments, launch->results) == 0 ? VCC_OK : VCC_FAILED;
}

}  // namespace
}  // namespace vcc::native

const VccDriver& vcc::drivers::native() {
  static const VccDriver driver = [] {
    VccDriver with_code = cpu();  // for its memory
    with_code.name = "native";
    with_code.describe = native::describe;
    with_code.open = native::open;
    with_code.close = [](VccDevice* device) { delete reinterpret_cast<native::Device*>(device); };
    with_code.load = native::load;
    with_code.unload = [](VccDevice*, VccModule* module) { delete reinterpret_cast<native::Module*>(module); };
    with_code.run = native::run;
    return with_code;
  }();
  return driver;
}
