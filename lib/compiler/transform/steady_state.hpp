// Simplifies a region's body for the middle of a row, and says where that middle is.
//
//   x[clamp(k - 1, 0, n - 1)]    ->    x[k - 1]      for 1 <= k < n + 1
//   if (k + 1 < n) ...           ->    ...           for k < n - 1
//   x[int(k) + 2]                ->    x[k + 2]      for k < 2^31 - 2
//
// Which side of a test is the middle is a guess. The range is exact, so a wrong guess only leaves more to the edges.
#pragma once

#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Function;
}

namespace vcc::compiler {

// What a body's parameter says of the row's length.
enum class Role { Other, Size, RowLength };

enum class Assume {
  Addresses,  // only what turns a gather into a plain access
  Everything
};

// Changes `body`, whose parameter `axis` is the index along the row. Returns a function of the same parameters that
// gives the range as {i64 begin, i64 end}, and ignores that index; or null if nothing changed.
llvm::Function* assume_steady_state(llvm::Function& body, unsigned axis, llvm::ArrayRef<Role> roles, Assume what);

}  // namespace vcc::compiler
