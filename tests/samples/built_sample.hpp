// A sample, as a user builds it from an installed vcc.
#pragma once

#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {

// Leaves the program in the project's `build`. The host's code is not optimised, which halves the time.
inline void build_sample(const Project& project, const std::string& name, const std::string& options = "") {
  const std::string cmake = shell_quoted(VCC_CMAKE);
  project.must(cat(cmake, " --install ", shell_quoted(VCC_BUILD_FOLDER), " --prefix prefix && ", cmake, " -S ",
                   shell_quoted(VCC_SOURCE_FOLDER "/samples/" + name),
                   " -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'"
                   " -DCMAKE_PREFIX_PATH=\"$PWD/prefix\" ",
                   options, " && ", cmake, " --build build"));
}

}  // namespace vcc::test
