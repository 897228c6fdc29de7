// What becomes of the instructions' source locations once the compiler's own remarks are made.
#pragma once

#include <llvm/IR/Module.h>

namespace vcc::compiler {

// The flag of a module that was built with -g.
inline constexpr llvm::StringLiteral line_tables_flag = "vcc.line_tables";

// With that flag, and if the target `can_be_debugged`, they become debug information that LLVM writes line tables from.
// Otherwise they go.
void settle_locations(llvm::Module& module, bool can_be_debugged);

}  // namespace vcc::compiler
