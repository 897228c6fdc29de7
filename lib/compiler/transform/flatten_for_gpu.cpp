#include "compiler/transform/flatten_for_gpu.hpp"

#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

void flatten_for_gpu(Function& entry, Optimizer& optimizer) {
  SmallVector<Function*> functions{&entry};
  for (const Region& region : all_regions(entry)) append_range(functions, region.functions());
  for (Function* function : functions) {
    const std::size_t blocks = function->size();
    inline_calls(*function);
    if (function->size() != blocks) optimizer.simplify(*function);
    // The host's calling convention passes two floats as a vector.
    if (function != &entry) optimizer.run(*function, "scalarizer<load-store>");
  }
  optimizer.run(*entry.getParent(), "globaldce");
}

}  // namespace vcc::compiler
