// Which tensors hold data that controls a kernel: it decides an address, a loop's count, a size or a divisor, or
// whether an access happens. On other data than the program meant, such a kernel may crash or hang, so the runtime
// takes care what it times it on.
//
//   y(i) = x(i) > 0 ? x(i) : 0      none
//   y(i) = table(index(i))          index
//   if (inside(i)) y(i + 1) = 0     inside
#pragma once

#include <cstddef>
#include <vector>

namespace llvm {
class Module;
}

namespace vcc::compiler {

// Their first argument slots. It errs towards naming a tensor, but takes it that the arguments do not overlap.
std::vector<std::size_t> control_tensors(const llvm::Module& module);

// Whether two right runs may give different results: it uses what an atomic returns, or adds reals with one.
bool depends_on_order(const llvm::Module& module);

}  // namespace vcc::compiler
