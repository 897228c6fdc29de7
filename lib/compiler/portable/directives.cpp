#include "compiler/portable/directives.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/flatten.hpp"
#include "compiler/portable/outline_regions.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

std::vector<Diagnostic> settle_directives(Function& entry, SourceMap& sources) {
  const auto answer = [&](StringRef marker, function_ref<Value*(CallInst&)> value) {
    const SmallVector<CallInst*> calls = calls_to(entry, marker);
    for (CallInst* call : calls) {
      call->replaceAllUsesWith(value(*call));
      call->eraseFromParent();
    }
    return !calls.empty();
  };
  answer("vcc_directive_host", [&](CallInst&) { return entry.getArg(0); });
  if (answer("vcc_directive_is_nested",
             [](CallInst& call) { return ConstantInt::getBool(call.getContext(), !regions_around(call).empty()); }))
    fold_known_branches(entry);

  std::vector<Diagnostic> warnings;
  for (CallInst* call : calls_to(entry, "vcc_directive_unknown")) {
    StringRef what;
    getConstantStringInfo(call->getArgOperand(0), what);
    const std::string reason = "vcc does not follow " + what.str();
    const bool orders_outer_loops = cast<ConstantInt>(call->getArgOperand(1))->isOne();
    const SmallVector<CallInst*> ordered = orders_outer_loops ? regions_around(*call) : SmallVector<CallInst*>();
    for (CallInst* open : ordered) keep_in_order(*open, reason);
    if (!orders_outer_loops || !ordered.empty()) {
      warnings.push_back(sources.diagnose(
          *call, cat(reason, orders_outer_loops
                                 ? ", so the loop around it runs in order"
                                 : ", so its loop runs in order, unless that is proved to make no difference")));
      warnings.back().severity = "warning";
    }
    call->eraseFromParent();
  }
  return warnings;
}

}  // namespace vcc::compiler
