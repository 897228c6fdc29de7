#include "thread_model.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "../contenders.hpp"
#include "drivers/native/loaded_image.hpp"
#include "edf/control_abi.hpp"
#include "runtime/device/device_list.hpp"
#include "support/guarded.hpp"
#include "support/host_memory.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr const char* device_name = "timed";
constexpr int least_runs = 2;  // the first touches the scratch tensors' pages
constexpr int most_runs = 5;
constexpr double enough_seconds = 0.5;

// In seconds.
struct Profile {
  double outside_tasks = 0;
  std::vector<std::vector<double>> calls;
};

Profile last_profile;

class TimedRun : public vcc::edf::Host {
 public:
  TimedRun(const VccLaunch& launch, VccMessage* why)
      : Host{run_tasks, allocate_tensor, release_tensor, record_failure, lend_scratch}, launch_(launch), why_(why) {}

  VccStatus run(vcc::edf::EntryFunction entry) {
    lap_start_ = Clock::now();
    const std::int32_t status = entry(this, launch_.arguments, launch_.results);
    profile_.outside_tasks += lap();
    last_profile = std::move(profile_);
    return status == 0 ? VCC_OK : VCC_FAILED;
  }

 private:
  static TimedRun& of(Host* host) { return *static_cast<TimedRun*>(host); }

  double lap() {
    const Clock::time_point start = std::exchange(lap_start_, Clock::now());
    return std::chrono::duration<double>(lap_start_ - start).count();
  }

  static std::int32_t run_tasks(Host* host, vcc::edf::TaskFunction function, const void* captures, std::int64_t count) {
    TimedRun& self = of(host);
    self.profile_.outside_tasks += self.lap();
    std::vector<double> times(static_cast<std::size_t>(count));
    self.lap();
    for (std::int64_t task = 0; task < count; ++task) {
      if (function(host, captures, task) != 0) return 1;
      times[task] = self.lap();
    }
    self.profile_.calls.push_back(std::move(times));
    self.lap();
    return 0;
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
    vcc::failed(of(host).why_, vcc::format_failure(format, text, a, b, c).c_str());
  }

  // Kept between launches, as the native driver keeps its own.
  static void* lend_scratch(Host* host, std::int64_t bytes) {
    static std::shared_ptr<void> block;
    static std::uint64_t held = 0;
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 1));
    const VccStatus status = vcc::guarded(of(host).why_, [&] {
      if (size <= held) return;
      block.reset(vcc::allocate_host_memory(size), [size](void* memory) { vcc::free_host_memory(memory, size); });
      held = size;
    });
    return status == VCC_OK ? block.get() : nullptr;
  }

  const VccLaunch& launch_;
  VccMessage* why_;
  Profile profile_;
  Clock::time_point lap_start_;
};

struct Module {
  Module(const vcc::drivers::HostElfFile& file, const VccImage& source) : image(file) {
    for (std::uint32_t i = 0; i < source.entry_count; ++i)
      entries.push_back(reinterpret_cast<vcc::edf::EntryFunction>(image.find(file, source.entries[i])));
  }

  vcc::native::LoadedImage image;
  std::vector<vcc::edf::EntryFunction> entries;
};

// The native driver with another way to run code, so that the runtime still picks the image and the variant.
void register_timed_driver() {
  static const VccDriver& native = *vcc::detail::find_device("native").driver;
  static VccDriver driver = native;
  driver.name = device_name;
  driver.describe = [](std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
    const VccStatus status = native.describe(index, info, why);
    info->flags |= VCC_DEVICE_EMULATED;  // so that it is never the default device
    return status;
  };
  driver.load = [](VccDevice*, const VccImage* image, VccModule** module, VccMessage* why) {
    return vcc::guarded(why, [&] {
      const vcc::drivers::HostElfFile file({static_cast<const char*>(image->code), image->code_size});
      *module = reinterpret_cast<VccModule*>(new Module(file, *image));
    });
  };
  driver.unload = [](VccDevice*, VccModule* module) { delete reinterpret_cast<Module*>(module); };
  driver.run = [](VccDevice*, VccModule* module, std::uint32_t entry, const VccLaunch* launch, VccMessage* why) {
    return TimedRun(*launch, why).run(reinterpret_cast<Module*>(module)->entries[entry]);
  };
  if (VccMessage why{}; vcc_register_driver(&driver, &why) != VCC_OK) throw vcc::Error(why.text);
}

// One interrupted task would otherwise set the length of its whole call.
void keep_shortest(Profile& best, const Profile& other) {
  if (!std::ranges::equal(best.calls, other.calls, {}, std::ranges::size, std::ranges::size))
    throw vcc::Error("two launches on the same inputs had different tasks, so they cannot be modelled");
  best.outside_tasks = std::min(best.outside_tasks, other.outside_tasks);
  for (std::size_t call = 0; call < best.calls.size(); ++call)
    std::ranges::transform(best.calls[call], other.calls[call], best.calls[call].begin(), std::ranges::min);
}

double list_schedule(const std::vector<double>& tasks) {
  std::array<double, modelled_threads> busy_until{};
  for (const double seconds : tasks) *std::ranges::min_element(busy_until) += seconds;
  return std::ranges::max(busy_until);
}

}  // namespace

ThreadModel model_threads(Problem& problem) {
  static std::once_flag registered;
  std::call_once(registered, register_timed_driver);

  const Contender timed = on_device(device_name, problem, problem.row().call, Column::VccFastMath, "timed tasks");
  const auto take_profile = [&] {
    problem.restore_inputs();
    timed.run();
    return std::exchange(last_profile, {});
  };
  const auto start = Clock::now();
  Profile best = take_profile();
  for (int runs = 1; runs < least_runs || (runs < most_runs && since(start) < enough_seconds); ++runs)
    keep_shortest(best, take_profile());

  ThreadModel model{best.outside_tasks, best.outside_tasks, best.calls.size()};
  for (const std::vector<double>& tasks : best.calls) {
    model.one_thread += std::accumulate(tasks.begin(), tasks.end(), 0.0);
    model.many_threads += list_schedule(tasks);
    model.tasks += tasks.size();
  }
  return model;
}

}  // namespace bench
