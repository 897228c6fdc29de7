#include "compiler/portable/directives.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/device_constants.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/flatten.hpp"
#include "compiler/portable/outline_regions.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

constexpr StringLiteral unknown_name = "vcc_directive_unknown";

void define_thread_number(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.getName().contains("omp_get_thread_num") ||
        !StringRef(source_name(function.getName())).ends_with("omp_get_thread_num") ||
        !function.getReturnType()->isIntegerTy())
      continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call == nullptr || call->getCalledFunction() != &function) continue;
      Builder builder(call);
      builder.CreateCall(
          module.getOrInsertFunction(unknown_name, builder.getVoidTy(), builder.getPtrTy(), builder.getInt1Ty()),
          {builder.CreateGlobalString("'omp_get_thread_num'"), builder.getTrue()});
      call->replaceAllUsesWith(ConstantInt::get(call->getType(), 0));
      call->eraseFromParent();
    }
  }
}

std::vector<Diagnostic> settle_directives(Function& entry, SourceMap& sources) {
  const auto answer = [&](StringRef marker, function_ref<Value*(CallInst&)> value) {
    const SmallVector<CallInst*> calls = calls_to(entry, marker);
    for (CallInst* call : calls) {
      call->replaceAllUsesWith(value(*call));
      call->eraseFromParent();
    }
    return !calls.empty();
  };
  answer("vcc_kernel_host", [&](CallInst&) { return entry.getArg(0); });
  answer("vcc_has_many_threads", [](CallInst& call) {
    Builder builder(&call);
    return builder.CreateIsNotNull(has_many_threads.emit(builder));
  });
  if (answer("vcc_is_in_region",
             [](CallInst& call) { return ConstantInt::getBool(call.getContext(), !regions_around(call).empty()); }))
    fold_known_branches(entry);

  std::vector<Diagnostic> warnings;
  for (CallInst* call : calls_to(entry, unknown_name)) {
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
