#include "variants.hpp"

#include <vcc/kernel_path.hpp>

#include "edf/artifact.hpp"
#include "runtime/device/device.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace bench {

std::vector<std::string> variant_names(const std::string& folder, const Case& row, Group group,
                                       const std::string& device) {
  const std::string package = package_of(group);
  const std::string path = vcc::kernel_path(folder, package, package, row.kernel());
  const auto bytes = vcc::read_file(path);
  if (!bytes) throw vcc::Error(vcc::cat("there is no artifact at ", path));
  const vcc::edf::Artifact artifact = vcc::edf::decode(*bytes);
  const vcc::detail::DeviceListing listing = vcc::detail::find_device(device);
  for (const std::string& level : listing.levels()) {
    for (const vcc::edf::Image& image : artifact.entries.at(0).images) {
      if (image.level != level || image.target != listing.info.target) continue;
      std::vector<std::string> names;
      names.reserve(image.variants.size());
      for (const vcc::edf::Variant& variant : image.variants) names.push_back(variant.name);
      return names;
    }
  }
  throw vcc::Error(vcc::cat(path, " has no code for ", listing.name));
}

}  // namespace bench
