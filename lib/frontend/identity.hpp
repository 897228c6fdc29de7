// The part of a kernel's mangled name on which g++ and Clang agree.
#pragma once

#include <string>

namespace vcc::frontend {

// The qualified name and template arguments at the start of a KernelName::id.
std::string front_part(const std::string& id);

}  // namespace vcc::frontend
