#include "runtime/device/settings.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <sstream>

#include "support/machine.hpp"
#include "support/text.hpp"
#include "support/thread_pool.hpp"

namespace vcc::detail {
namespace {

// The position of the variable's value among `known`, whose first is the default.
std::size_t choice(const char* variable, std::initializer_list<std::string_view> known) {
  const auto value = environment(variable);
  if (!value) return 0;
  const auto* found = std::ranges::find(known, *value);
  if (found == known.end()) throw Error(cat(variable, " is '", *value, "', which is not one of: ", join(known, ", ")));
  return static_cast<std::size_t>(found - known.begin());
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  settings.fallback = static_cast<Fallback>(choice("VCC_FALLBACK", {"warn", "error", "allow"}));
  settings.tune = static_cast<Tune>(choice("VCC_TUNE", {"cached", "online", "frozen"}));
  settings.cache = tuning::Cache(settings.tune == Tune::Frozen);
  settings.threads = thread_count();
  settings.arena_bytes = size_setting("VCC_ARENA_SIZE");
  choice("VCC_PERF_MAP", {"0", "1"});
  settings.variant = environment("VCC_VARIANT").value_or("");

  // Made absolute now, because the program may change its folder before a kernel's first launch.
  std::istringstream folders(environment("VCC_KERNEL_DIR").value_or(""));
  std::error_code ignored;
  for (std::string folder; std::getline(folders, folder, ':');)
    if (!folder.empty()) settings.kernel_folders.push_back(fs::absolute(folder, ignored));
  settings.kernel_folders.push_back(executable_path().parent_path() / "vcc-out");
  if (const auto file = environment("VCC_RECORD")) settings.record = fs::absolute(*file, ignored);
  if (const auto file = environment("VCC_PROFILE")) settings.profile = fs::absolute(*file, ignored);
  return settings;
}

}  // namespace vcc::detail
