// A const global such as `const double pi = std::acos(-1.0)` gets its value when the program starts, so the IR does
// not hold it. The kernel gets a copy of its own, and runs the initialiser first; the optimizer then folds the simple
// ones. The initialiser is checked like the rest of the kernel. A constant that points at such a global is copied too.
#pragma once

#include <vector>

namespace llvm {
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace vcc::compiler {

class SourceMap;

// A variable that never changes once it is initialised, though the IR does not say so.
struct ConstantGlobal {
  std::vector<llvm::GlobalVariable*> parts;  // the variable, and the temporaries whose life it extends
  bool has_its_value = false;                // only a destructor kept it from being constant
};

// Ties each such global to its initialiser, so that linking brings both. For a whole file, before it is linked.
void mark_initialisers(llvm::Module& module, const std::vector<ConstantGlobal>& constants);

// Null if it has none.
llvm::Function* initialiser_of(const llvm::GlobalVariable& global);

// For a flattened entry, which it leaves flattened.
void localize_constants(llvm::Function& entry, SourceMap& sources);

}  // namespace vcc::compiler
