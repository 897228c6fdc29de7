// The vcc that is running: where it is, and which it is.
#pragma once

#include <string>

#include "support/files.hpp"

namespace vcc::build {

// The folder that holds bin/, include/ and lib/, of the program or plugin that this code is in.
fs::path installation();

// Throws vcc::Error if they are not there.
fs::path installed_headers();

// Changes with vcc, with LLVM, and with where the system's headers are sought.
std::string identify_compiler();

}  // namespace vcc::build
