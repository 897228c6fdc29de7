// The Clang command for one file.
#pragma once

#include "frontend/unit.hpp"

namespace vcc::frontend {

// The host's triple and the user's flags, so that the source means what it means to the host compiler. After them
// come the flags that decide how code is generated, which are not the user's to change.
std::vector<std::string> clang_command(const fs::path& file, const ParseOptions& options);

// Where the system's own headers are. Those are not the user's sources, and are not checked for changes.
const std::vector<fs::path>& system_include_folders();

}  // namespace vcc::frontend
