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

// Calls to functions with no body stay, and so does recursion that cannot become a loop. Throws Refused past the limits
// of size and depth.
void flatten(llvm::Function& function, SourceMap& sources);

// The clean-up that follows each round of inlining. It leaves a region's loop as it is.
void fold_known_branches(llvm::Function& function);

}  // namespace vcc::compiler
