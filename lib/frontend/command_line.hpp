// The Clang command for one file.
#pragma once

#include "frontend/unit.hpp"

namespace vcc::frontend {

// The host's triple and the user's flags, so that the source means what it means to the host compiler. After them
// come the flags that decide how code is generated, which are not the user's to change.
std::vector<std::string> clang_command(const Command& command, const ParseOptions& options);

// Where the system's own headers are, canonical and in the order of search. Those are not the user's sources.
std::vector<fs::path> system_include_folders(const std::string& architecture,
                                             const std::vector<std::string>& flags = {});

// Compilers search the folders in these too.
inline constexpr const char* include_variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};

// Whether one of those holds the C++ library.
bool is_standard_library(const fs::path& folder);

}  // namespace vcc::frontend
