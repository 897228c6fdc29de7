#include "compiler/portable/lower_exceptions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool is_standard_library(const Function& function) {
  static const Regex prefix("^_Z(ZN?K?|N[KRO]*)?(S[tabsiod]|9__gnu_cxx)");
  return prefix.match(function.getName()) || function.getName() == "__clang_call_terminate";
}

std::string text_argument(const CallBase& call, unsigned position) {
  StringRef text;
  if (position < call.arg_size()) getConstantStringInfo(call.getArgOperand(position), text);
  return text.str();
}

// Why the launch fails if it reaches `call`, or "" if the call is an ordinary one.
std::string failure_message(const CallInst& call) {
  const StringRef name = callee_name(call);
  if (name == "__assert_fail") {
    const auto* line = dyn_cast<ConstantInt>(call.getArgOperand(2));
    return cat("assertion '", text_argument(call, 0), "' failed at ", sys::path::filename(text_argument(call, 1)).str(),
               ':', line != nullptr ? line->getZExtValue() : 0);
  }
  if (name == "abort" || name == "llvm.trap" || name == "_ZSt9terminatev") return "the kernel aborted";
  if (name.starts_with("_ZSt") && name.contains("__glibcxx_assert_fail"))
    return cat("the standard library's assertion '", text_argument(call, 3), "' failed");
  // A failed check of libstdc++'s debug mode starts by making one of these. The other is libc++'s.
  if (name.starts_with("_ZN11__gnu_debug16_Error_formatter") || name.contains("__libcpp_verbose_abort"))
    return "a check of the standard library failed";
  if (name.starts_with("_ZSt") && name.contains("__throw_")) {
    const std::string spelled = source_name(name);
    StringRef exception = StringRef(spelled).split("__throw_").second;
    exception.consume_back("_fmt");
    const std::string detail = StringRef(text_argument(call, 0)).split(": ").first.str();
    return cat("the standard library threw std::", exception.str(), detail.empty() ? "" : " in ", detail);
  }
  if (name == "__cxa_allocate_exception" && is_standard_library(*call.getFunction()))
    return cat("the standard library threw an exception in ", source_name(call.getFunction()->getName()));
  return "";
}

void fail_instead(CallInst& call, const std::string& message) {
  IRBuilder<> builder(&call);
  emit_failure(builder, message);
  changeToUnreachable(&call);
}

// The handler is about to become unreachable, so the mark goes where the function starts.
void mark_catch(Function& function) {
  const auto catches = calls_to(function, "__cxa_begin_catch");
  if (catches.empty() || is_standard_library(function)) return;
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation(catches.front()->getDebugLoc());
  builder.CreateCall(function.getParent()->getOrInsertFunction(refuse_name, builder.getVoidTy(), builder.getPtrTy()),
                     builder.CreateGlobalString("catch an exception"));
}

}  // namespace

void lower_exceptions(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    mark_catch(function);
    for (BasicBlock& block : function)
      if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
    for (BasicBlock& block : function) {
      for (Instruction& instruction : block) {
        auto* call = dyn_cast<CallInst>(&instruction);
        const std::string message = call != nullptr ? failure_message(*call) : "";
        if (message.empty()) continue;
        fail_instead(*call, message);
        break;
      }
    }
    removeUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
  }
}

}  // namespace vcc::compiler
