#include "drivers/gpu/driver.hpp"

#include "drivers/builtin.hpp"
#include "drivers/cuda/stream.hpp"
#include "edf/gpu_image.hpp"
#include "support/guarded.hpp"

const VccDriver& vcc::drivers::cuda() {
  using vcc::cuda::Card;
  static const VccDriver driver = [] {
    VccDriver made = gpu::common_driver();
    made.name = "cuda";
    made.describe = [](std::uint32_t index, VccDeviceInfo* info, VccMessage* why) {
      return guarded(why, [&] { *info = Card::at(index).info(); });
    };
    made.open = [](std::uint32_t index, VccCores, VccDevice** device, VccMessage* why) {
      return guarded(why, [&] { *device = gpu::open_device(open_stream(Card::at(index))); });
    };
    made.assemble = [](std::uint32_t index, const VccImage* source, const VccSink* sink, VccMessage* why) {
      return guarded(why, [&] {
        edf::GpuImage image = edf::decode_gpu_image({static_cast<const char*>(source->code), source->code_size});
        if (!image.regions.empty()) image.kernels = Card::at(index).assemble(image.kernels);
        const std::string code = edf::encode(image);
        sink->append(sink->runtime, code.data(), code.size());
      });
    };
    return made;
  }();
  return driver;
}
