// Cuts each parallel loop and reduction out of the flattened kernel, into the form that region.hpp describes.
//
//   r = vcc_region_open(n)                         call @vcc.region(@body, ..., n, x, y)
//   while (vcc_region_more(r))               ->    define @body(i, ..., x, y) { y[i] = x[i] }
//     y[vcc_region_index(r)] = x[...]
//
// The lambda was inlined into a real loop first, so its captures are already values and not a closure in memory. If
// that left a value carried from one iteration to the next, the body assigns to a captured variable: the loop then
// stays where it is and runs in order, which is always right.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/ir/diagnostic.hpp"

namespace vcc::compiler {

class SourceMap;

inline constexpr llvm::StringLiteral region_open_name = "vcc_region_open";
enum OpenOperand : unsigned { Kind, Rank, Count, Total = Count + 3, Size, Alignment };

// Whether the region that `open` starts carries a value from one iteration to the next, may end early, or was told to.
bool runs_in_order(llvm::CallInst& open);
void keep_in_order(llvm::CallInst& open, llvm::StringRef reason);
bool is_kept_in_order(const llvm::CallInst& open);

// The calls that open the regions whose iterations hold it.
llvm::SmallVector<llvm::CallInst*> regions_around(llvm::Instruction& instruction);

// Throws Refused for an allocation inside a region, and returns a warning for each that has to run in order.
std::vector<Diagnostic> check_regions(llvm::Function& entry, SourceMap& sources);

void outline_regions(llvm::Function& entry);

}  // namespace vcc::compiler
