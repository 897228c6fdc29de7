#include "runtime/program/finalized.hpp"

#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

// `function` is the driver's `finalize` or `assemble`.
template <class Function, class Source>
edf::Image make_image(const char* level, const DeviceListing& device, Function function, const Source& source) {
  edf::Image image{device.info.target, level, "", {{"default", VCC_PORTABLE_ENTRY, {}, false, {}}}};
  const VccSink sink{&image.code, [](void* code, const void* bytes, std::size_t size) {
                       static_cast<std::string*>(code)->append(static_cast<const char*>(bytes), size);
                     }};
  call_driver(function, device.index, &source, &sink);
  return image;
}

edf::Image cached(const tuning::Key& key, const std::string& kernel, const DeviceListing& device,
                  const Settings& settings, const std::function<edf::Image()>& make) {
  if (runtime_kind() == RuntimeKind::NoStd) return make();
  if (auto stored = settings.cache.find(key); stored && stored->specialised) return std::move(*stored->specialised);
  tuning::Choice choice{key, kernel, "default", 1, "", make()};
  try {
    if (settings.tune == Tune::Frozen) throw Error("VCC_TUNE=frozen, and the cache does not hold it");
    settings.cache.store(choice);
  } catch (const Error& error) {
    warn_once("finalized", cat("code for ", device.name, " is made again at each run: ", error.what()));
  }
  return std::move(*choice.specialised);
}

}  // namespace

std::optional<edf::Image> image_for(const edf::Entry& entry, const DeviceListing& device, const Settings& settings) {
  if (const edf::Image* built = edf::best_image(entry, device.info.target, device.levels())) return *built;
  // Checked code calls back into this process.
  if (device.driver->finalize == nullptr || entry.checked) return std::nullopt;
  const VccPortable source{entry.identity.name.c_str(), entry.signature.c_str(), entry.bitcode.data(),
                           entry.bitcode.size(), entry.fast_math ? 1U : 0U};
  return cached(tuning::key_of_finalized(entry, device.info), entry.identity.name, device, settings,
                [&] { return make_image("finalized", device, device.driver->finalize, source); });
}

std::string assembled_code(const edf::Image& image, const VccImage& source, const DeviceListing& device,
                           const Settings& settings) {
  const auto assemble = [&] { return make_image("assembled", device, device.driver->assemble, source); };
  return cached(tuning::key_of_assembled(image, device.info), source.kernel, device, settings, assemble).code;
}

}  // namespace vcc::detail
