#include "runtime/embedded.hpp"

#include <dlfcn.h>
#include <vcc/detail/embedded.hpp>

#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  std::vector<const EmbeddedArtifact*> lists;
};

Registry& registry() {
  static auto& all = *new Registry;
  return all;
}

const void* object_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

}  // namespace

void add_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(registry().mutex);
  registry().lists.push_back(list);
}

void remove_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().lists, list);
}

std::vector<std::string> embedded_artifacts(std::string_view path, const void* code, bool beside) {
  std::vector<std::pair<const void*, std::string>> all;
  {
    const std::lock_guard lock(registry().mutex);
    for (const EmbeddedArtifact* artifact : registry().lists)
      for (; artifact->path != nullptr; ++artifact)
        if (artifact->path == path) all.emplace_back(artifact, std::string(artifact->bytes, artifact->size));
  }
  // Not under the lock: dladdr takes the loader's, under which a library adds its list.
  std::vector<std::string> found;
  for (auto& [address, bytes] : all)
    if ((object_holding(address) == object_holding(code)) == beside) found.push_back(std::move(bytes));
  return found;
}

}  // namespace vcc::detail
