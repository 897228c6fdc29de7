#include "runtime/program/built_targets.hpp"

#include <vcc/runtime_kind.hpp>

#include <algorithm>
#include <set>

#include "edf/artifact.hpp"
#include "runtime/program/embedded.hpp"

namespace vcc::detail {
namespace {

std::set<fs::path> sorted_entries(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

std::optional<std::string> first_artifact(const std::vector<fs::path>& folders) {
  if (auto embedded = first_embedded_artifact(); embedded || runtime_kind() == RuntimeKind::NoStd) return embedded;
  for (const fs::path& folder : folders)
    for (const fs::path& package : sorted_entries(folder))
      for (const fs::path& file : sorted_entries(package))
        if (file.extension() == ".bin") return read_file(file);
  return std::nullopt;
}

}  // namespace

bool is_built_for(std::string_view target, const std::vector<fs::path>& folders) {
  try {
    const auto bytes = first_artifact(folders);
    return bytes && std::ranges::any_of(edf::decode(*bytes).entries, [&](const edf::Entry& entry) {
             return std::ranges::count(entry.images, target, &edf::Image::target) != 0;
           });
  } catch (const std::exception&) {
    // The launch of that kernel will say what is wrong with it.
    return false;
  }
}

}  // namespace vcc::detail
