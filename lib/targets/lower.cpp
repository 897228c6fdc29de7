#include "targets/lower.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include <functional>

#include "passes/builtins.hpp"
#include "passes/plain_loops.hpp"
#include "passes/private_tables.hpp"
#include "passes/specialize.hpp"
#include "passes/split_loops.hpp"
#include "targets/callbacks.hpp"
#include "targets/threads.hpp"

namespace vcc::targets {

using namespace llvm;
using namespace passes;

void lower(Module& module, const lanes::MappingOptions& options, Optimizer& optimizer, edf::Variant& variant) {
  for (const auto& [location, reason] : ordered_loops(module))
    variant.loops.push_back({location, "in order, because " + reason});

  Function& kernel = entry_of(module);
  const SplitLoops split = split_loops(kernel, optimizer);
  for (const std::string& location : plain_loops(kernel))
    if (!is_contained(map_range(variant.loops, std::mem_fn(&edf::LoopNote::location)), location))
      variant.loops.push_back({location, ordinary_loop_note + stretch_remark(split, location)});
  SmallVector<Function*> functions;
  for (const Region& region : Region::in(kernel)) {
    const std::vector<PrivateTable> tables = privatize_atomics(region, {.tables = 4, .cells = 4096});
    if (!tables.empty()) simplify_kernel(region.body(), optimizer);
    const WorkBound work = work_bound(region.body());
    const std::size_t first_note = variant.loops.size();
    const Box box = with_private_tables(region, lanes::map_region(region, options, optimizer, variant.loops), tables);
    variant.loops[first_note].mapping.insert(
        0, tables.empty() ? "threads; " : "threads, each with private copies for its atomics; ");
    functions.push_back(run_on_threads(region, box, work, variant.symbol + ".loop" + Twine(functions.size() + 1)));
    verify(module, "mapping a region");
  }

  functions.push_back(&wrap_entry(kernel, variant.symbol));
  for (Function* function : functions) {
    inline_calls(*function);
    lower_callbacks(*function);
  }
  optimizer.run(module, "globaldce");
  StripDebugInfo(module);
  verify(module, "lowering");
}

}  // namespace vcc::targets
