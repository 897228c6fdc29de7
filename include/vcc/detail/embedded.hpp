// What the source file from `vcc build --embed` calls.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <cstddef>

namespace vcc::detail {

struct EmbeddedArtifact {
  const char* path;  // within an output folder; null at the end of a list
  const char* bytes;
  std::size_t size;
};

VCC_API void add_embedded(const EmbeddedArtifact* list);
VCC_API void remove_embedded(const EmbeddedArtifact* list);

}  // namespace vcc::detail
