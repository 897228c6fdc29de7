// A shared object's functions as text, for `vcc inspect --asm`.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <string>

namespace vcc::compiler {

// Throws vcc::Error if `code` is malformed.
std::string disassemble_object(const std::string& code, const llvm::TargetMachine& machine);

}  // namespace vcc::compiler
