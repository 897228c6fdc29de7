// The artifacts that are linked into the program.
#pragma once

#include <string>
#include <vector>

namespace vcc::detail {

// Copies, since a library that holds one may be unloaded. `path` is within an output folder: "demo/axpy.bin".
std::vector<std::string> embedded_artifacts(std::string_view path);

}  // namespace vcc::detail
