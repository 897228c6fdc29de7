// Artifacts as a C++ source file, for a program to link.
#pragma once

#include <string>

#include "build/build.hpp"

namespace vcc::build {

// How such a file begins.
inline constexpr std::string_view embedding_mark = "// Written by `vcc build --embed`.";

// With the artifacts in `output` that the build wrote.
std::string embedding_source(const Report& report, const fs::path& output);

}  // namespace vcc::build
