#include "compiler/portable/place_failures.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

void place_failures(Function& entry) {
  for (CallInst* call : calls_to(entry, "vcc_fail_at")) {
    StringRef file;
    getConstantStringInfo(call->getArgOperand(0), file);
    Builder builder(call);
    emit_failure(builder, builder.CreateGlobalString(placed_failure_format(file)), call->getArgOperand(2),
                 call->getArgOperand(1));
    call->eraseFromParent();
  }
}

}  // namespace vcc::compiler
