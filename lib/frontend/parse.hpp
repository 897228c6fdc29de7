// Parses one source file with Clang. This header hides Clang from the rest of the compiler.
#pragma once

#include "frontend/unit.hpp"

namespace vcc::frontend {

// Throws vcc::Error if the parse cannot begin.
Unit parse_unit(const Command& command, const ParseOptions& options);

}  // namespace vcc::frontend
