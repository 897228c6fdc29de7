#include "runtime/program/embedded.hpp"

#include <dlfcn.h>
#include <vcc/detail/embedded.hpp>

#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {
namespace {

struct Embedded {
  ForkSafeMutex mutex;
  std::vector<const EmbeddedArtifact*> lists;
};

Embedded& embedded() {
  static auto& all = *new Embedded;
  return all;
}

const void* object_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

}  // namespace

void add_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(embedded().mutex);
  embedded().lists.push_back(list);
}

void remove_embedded(const EmbeddedArtifact* list) {
  const std::lock_guard lock(embedded().mutex);
  std::erase(embedded().lists, list);
}

std::vector<std::string> embedded_artifacts(std::string_view path, const void* code, bool beside) {
  std::vector<std::pair<const void*, std::string>> all;
  {
    const std::lock_guard lock(embedded().mutex);
    for (const EmbeddedArtifact* artifact : embedded().lists)
      for (; artifact->path != nullptr; ++artifact)
        if (artifact->path == path) all.emplace_back(artifact, std::string(artifact->bytes, artifact->size));
  }
  // Not under the lock: dladdr takes the loader's, under which a library adds its list.
  std::vector<std::string> found;
  for (auto& [address, bytes] : all)
    if ((object_holding(address) == object_holding(code)) == beside) found.push_back(std::move(bytes));
  return found;
}

std::optional<std::string> first_embedded_artifact() {
  const std::lock_guard lock(embedded().mutex);
  for (const EmbeddedArtifact* artifact : embedded().lists)
    if (artifact->path != nullptr) return std::string(artifact->bytes, artifact->size);
  return std::nullopt;
}

}  // namespace vcc::detail
