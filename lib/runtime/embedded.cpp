#include "runtime/embedded.hpp"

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

}  // namespace

void add_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(registry().mutex);
  registry().lists.push_back(list);
}

void remove_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().lists, list);
}

std::vector<std::string> embedded_artifacts(std::string_view path) {
  std::vector<std::string> found;
  const std::lock_guard lock(registry().mutex);
  for (const EmbeddedArtifact* artifact : registry().lists)
    for (; artifact->path != nullptr; ++artifact)
      if (artifact->path == path) found.emplace_back(artifact->bytes, artifact->size);
  return found;
}

}  // namespace vcc::detail
