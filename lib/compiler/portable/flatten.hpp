// Inlines everything that a function reaches, and promotes what it can to registers. That resolves lambdas, virtual
// calls on known objects, and constant function pointers.
//
// It moves no memory access and merges no branches, so region markers keep their meaning, and check_body still sees
// what the user wrote.
#pragma once

namespace llvm {
class Function;
}

namespace vcc::compiler {

class SourceMap;

inline constexpr unsigned most_inlined_instructions = 200'000;

// Recursive calls, and calls to functions with no body, stay. Throws Refused past the limits of size and depth.
void flatten(llvm::Function& function, SourceMap& sources);

}  // namespace vcc::compiler
