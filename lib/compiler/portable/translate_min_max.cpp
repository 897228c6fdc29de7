#include "compiler/portable/translate_min_max.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The instruction gives `second` unless `first` wins, and so also for a NaN and for two zeros.
struct Extreme {
  StringRef which;
  Value* first;
  Value* second;
};

std::optional<Extreme> of_intrinsic(const CallInst& call) {
  static const Regex name(R"(^llvm\.x86\.(sse2?|avx)\.(min|max)\.p[sd](\.256)?$)");
  SmallVector<StringRef> parts;
  if (!callee_name(call).starts_with("llvm.x86") || !name.match(callee_name(call), &parts)) return std::nullopt;
  return Extreme{parts[2], call.getArgOperand(0), call.getArgOperand(1)};
}

// Operand 0 is the result, and the call's arguments follow it. SSE's form ties its last one to the result.
std::optional<Extreme> of_assembly(const CallInst& call) {
  static const Regex sse(R"(^(min|max)p([sd]) \$1, \$0$)");
  static const Regex avx(R"(^v(min|max)p([sd]) \$([12]), \$([12]), \$0$)");
  const auto* assembly = cast<InlineAsm>(call.getCalledOperand());
  const StringRef constraints = assembly->getConstraintString();
  SmallVector<StringRef> parts;
  const bool is_sse = constraints.starts_with("=x,x,0,~") && sse.match(assembly->getAsmString(), &parts);
  if (!is_sse && !(constraints.starts_with("=x,x,x,~") && avx.match(assembly->getAsmString(), &parts)))
    return std::nullopt;
  Type* type = call.getType();
  if (!type->isVectorTy() ||
      !(parts[2] == "s" ? type->getScalarType()->isFloatTy() : type->getScalarType()->isDoubleTy()) ||
      any_of(call.args(), [&](const Use& operand) { return operand->getType() != type; }))
    return std::nullopt;
  if (is_sse) return Extreme{parts[1], call.getArgOperand(1), call.getArgOperand(0)};
  return Extreme{parts[1], call.getArgOperand(parts[4] == "1" ? 0 : 1), call.getArgOperand(parts[3] == "1" ? 0 : 1)};
}

}  // namespace

void translate_min_max(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const auto extreme = call == nullptr       ? std::nullopt
                           : call->isInlineAsm() ? of_assembly(*call)
                                                 : of_intrinsic(*call);
      if (!extreme) continue;
      Builder builder(call);
      Value* wins = builder.CreateFCmp(extreme->which == "min" ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, extreme->first,
                                       extreme->second);
      call->replaceAllUsesWith(builder.CreateSelect(wins, extreme->first, extreme->second));
      call->eraseFromParent();
    }
  }
}

}  // namespace vcc::compiler
