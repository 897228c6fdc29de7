#include "runtime/finalized.hpp"

#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

edf::Image finalize(const edf::Entry& entry, const DeviceListing& device) {
  edf::Image image{device.info.target, "finalized", "", {{"default", VCC_PORTABLE_ENTRY, {}, false, {}}}};
  const VccPortable source{entry.identity.name.c_str(), entry.signature.c_str(), entry.bitcode.data(),
                           entry.bitcode.size(), entry.fast_math ? 1U : 0U};
  const VccSink sink{&image.code, [](void* code, const void* bytes, std::size_t size) {
                       static_cast<std::string*>(code)->append(static_cast<const char*>(bytes), size);
                     }};
  call_driver(device.driver->finalize, device.index, &source, &sink);
  return image;
}

}  // namespace

std::optional<edf::Image> image_for(const edf::Entry& entry, const DeviceListing& device, const Settings& settings) {
  if (const edf::Image* built = edf::best_image(entry, device.info.target, device.levels())) return *built;
  // Checked code calls back into this process.
  if (device.driver->finalize == nullptr || entry.checked) return std::nullopt;
  if (runtime_kind() == RuntimeKind::NoStd) return finalize(entry, device);

  const tuning::Key key = tuning::key_of_finalized(entry, device.info);
  if (auto stored = settings.cache.find(key); stored && stored->specialised) return std::move(stored->specialised);
  const tuning::Choice choice{key, entry.identity.name, "default", 1, "", finalize(entry, device)};
  try {
    if (settings.tune == Tune::Frozen) throw Error("VCC_TUNE=frozen, and the cache does not hold it");
    settings.cache.store(choice);
  } catch (const Error& error) {
    warn_once("finalized", cat("code for ", device.name, " is made again at each run: ", error.what()));
  }
  return choice.specialised;
}

}  // namespace vcc::detail
