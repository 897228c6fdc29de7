// Turns each call of printf into plain code that appends a record to the launch's buffer (edf/print_abi.hpp), so that
// every target and every driver can run it, in lanes too.
//
//   printf("%d\n", x)    ->    at = atomic_add(buffer[0], 2);  if (at + 2 <= most) buffer[1 + at] = 1, buffer[2 + at] =
//   x;
#pragma once

#include <llvm/IR/InstrTypes.h>

#include <string>
#include <vector>

namespace vcc::compiler {

inline constexpr llvm::StringLiteral printf_name = "printf";

// Why a kernel cannot make this call of printf, or "".
std::string printf_problem(const llvm::CallBase& call);

// Before regions are outlined. `slot` holds the buffer's address. Returns the formats, in the order of their numbers.
std::vector<std::string> lower_printf(llvm::Function& entry, std::size_t slot);

}  // namespace vcc::compiler
