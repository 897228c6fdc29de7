// `vcc build`: from a source tree to a folder of artifacts.
#pragma once

#include <string>
#include <vector>

#include "build/options.hpp"
#include "build/report.hpp"
#include "build/sources.hpp"

namespace vcc::build {

// A kernel that fails does not stop the others. Throws vcc::Error for a bad database, or if it cannot write.
Report build(const Selection& selection, const Options& options, const RunSettings& settings);

// Whether such a build has been made into this folder before.
bool was_built(const Selection& selection, const fs::path& output);

}  // namespace vcc::build
