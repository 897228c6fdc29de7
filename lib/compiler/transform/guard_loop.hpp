// The test before a loop that is parallel only on some arguments, and the copy that runs in order on the others.
#pragma once

#include "compiler/analysis/dependence.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// The loop must be in loop-simplify and LCSSA form. Returns the block whose branch chooses the loop, or else the copy.
// With `wholly`, the loops inside the copy stay in order too.
llvm::BasicBlock* keep_copy_in_order(llvm::Loop& loop, Analyses& analyses, bool wholly);

bool is_copy_in_order(const llvm::Loop& loop);

// In a kernel's entry function. It adds to the branch's condition.
void emit_guard(llvm::BasicBlock& chooser, const Facts& assumptions, const MemoryGuards& guards,
                const ExactValues& values, TripEmitter trip, const edf::Signature& signature);

// For people. It completes "unless ...", and is "" if there is nothing to test.
std::string describe_guard(const Facts& assumptions, const MemoryGuards& guards);

}  // namespace vcc::compiler
