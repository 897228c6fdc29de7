// Follows the source's ordinary loops through the compiler, so that `vcc inspect` can say what became of them. A tag in
// a loop's metadata outlives its debug location, and LLVM's vectorizer copies it to the loops that it makes.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <llvm/Analysis/LoopInfo.h>
#include <string>
#include <vector>

namespace llvm {
class Function;
}

namespace vcc::compiler {

// Call it before the math library is linked, whose loops are not the user's.
void tag_plain_loops(llvm::Function& function);

// The distinct locations of the function's tagged loops.
std::vector<std::string> plain_loops(llvm::Function& function);

// Notes in the function for which of them `vectorize` adds a loop of vector code, which the second then gives.
void note_vectorized_loops(llvm::Function& function, llvm::function_ref<void()> vectorize);
std::vector<std::string> vectorized_plain_loops(const llvm::Function& function);

// Empty if it has no tag.
std::string location_of(const llvm::Loop& loop);

}  // namespace vcc::compiler
