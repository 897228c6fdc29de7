// The artifacts that are linked into the program.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vcc::detail {

// Copies, since a library that holds one may be unloaded. `path` is within an output folder: "demo/axpy.bin".
// They are those from the same program or shared library as `code`, or else those from the others.
std::vector<std::string> embedded_artifacts(std::string_view path, const void* code, bool beside);

std::optional<std::string> first_embedded_artifact();

}  // namespace vcc::detail
