// What vcc needs to know of a compile that Clang is running.
#pragma once

#include "frontend/host_flags.hpp"

namespace clang {
class CompilerInvocation;
}

namespace vcc::frontend {

Command command_of(const clang::CompilerInvocation& invocation);

bool is_own_parse(const clang::CompilerInvocation& invocation);

}  // namespace vcc::frontend
