#include "compiler/transform/link_math.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/ir/bitcode.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/transform/math_bitcode.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral library_prefix = "vcc_math_";

class Rewriter {
 public:
  Rewriter(Module& module, const Module& library, const MathOptions& options)
      : module_(module), library_(library), options_(options), builder_(module.getContext()) {}

  bool rewrite(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    may_approximate_ = isa<FPMathOperator>(instruction) && instruction.hasApproxFunc();
    Value* result = replacement(instruction);
    if (result == nullptr) return false;
    if (!instruction.use_empty()) instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
    return true;
  }

 private:
  // Null if the library has no such function.
  Value* call(const std::string& c_name, ArrayRef<Value*> arguments) {
    const Function* function =
        may_approximate_ ? library_.getFunction((library_prefix + "fast_" + c_name).str()) : nullptr;
    if (function == nullptr) function = library_.getFunction((library_prefix + c_name).str());
    if (function == nullptr || function->getFunctionType()->params() != ArrayRef(types_of(arguments))) return nullptr;
    return builder_.CreateCall(module_.getOrInsertFunction(function->getName(), function->getFunctionType()),
                               arguments);
  }

  Value* call_for_type(StringRef stem, ArrayRef<Value*> arguments) {
    return call(stem.str() + (arguments[0]->getType()->isFloatTy() ? "f" : ""), arguments);
  }

  Value* pair(Type* type, Value* first, Value* second) {
    return builder_.CreateInsertValue(builder_.CreateInsertValue(PoisonValue::get(type), first, 0), second, 1);
  }

  Value* replacement(Instruction& instruction) {
    if (instruction.getOpcode() == Instruction::FRem)
      return call_for_type("fmod", {instruction.getOperand(0), instruction.getOperand(1)});
    auto* original = dyn_cast<CallInst>(&instruction);
    if (original == nullptr || original->arg_empty() || !original->getArgOperand(0)->getType()->isFloatingPointTy())
      return nullptr;
    const SmallVector<Value*> arguments(original->args());
    const Intrinsic::ID id = original->getIntrinsicID();
    const StringRef name = callee_name(*original);
    if ((name == "sincos" || name == "sincosf") && arguments.size() == 3) {
      builder_.CreateStore(call_for_type("sin", arguments[0]), arguments[1]);
      return builder_.CreateStore(call_for_type("cos", arguments[0]), arguments[2]);
    }
    if (id == Intrinsic::not_intrinsic) return call(name.str(), arguments);

    const StringRef stem = Intrinsic::getBaseName(id).drop_front(StringRef("llvm.").size());
    Type* type = original->getType();
    if (id == Intrinsic::fma && options_.has_fma) return nullptr;
    if (id == Intrinsic::sincos) return pair(type, call_for_type("sin", arguments), call_for_type("cos", arguments));
    if (id == Intrinsic::frexp || id == Intrinsic::modf) {
      AllocaInst* second = emit_local(builder_, type->getStructElementType(1));
      Value* first = call_for_type(stem, {arguments[0], second});
      return pair(type, first, builder_.CreateLoad(second->getAllocatedType(), second));
    }
    Value* result = call_for_type(stem, arguments);
    return result != nullptr && type->isIntegerTy() ? builder_.CreateSExtOrTrunc(result, type) : result;
  }

  Module& module_;
  const Module& library_;
  const MathOptions& options_;
  Builder builder_;
  bool may_approximate_ = false;
};

void answer(Module& module, StringRef question, bool value) {
  Function* function = module.getFunction((library_prefix + question).str());
  if (function == nullptr) return;
  for (User* call : make_early_inc_range(function->users())) {
    call->replaceAllUsesWith(ConstantInt::getBool(module.getContext(), value));
    cast<Instruction>(call)->eraseFromParent();
  }
}

// The time to compile a straight run of code grows faster than its length.
void keep_calls_if_too_large(Function& function, unsigned most_instructions) {
  SmallVector<CallInst*> calls;
  std::uint64_t size = function.getInstructionCount();
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!callee_name(instruction).starts_with(library_prefix) || call->getCalledFunction()->isDeclaration()) continue;
    calls.push_back(call);
    size += call->getCalledFunction()->getInstructionCount();
  }
  if (size > most_instructions)
    for (CallInst* call : calls) call->setIsNoInline();
}

}  // namespace

void link_math(Module& module, const MathOptions& options, Optimizer& optimizer) {
  auto library = read_bitcode_lazily(math_bitcode(), module.getContext());
  Rewriter rewriter(module, *library, options);
  SmallVector<Function*> users;
  for (Function& function : module) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      changed |= rewriter.rewrite(instruction);
    if (changed) users.push_back(&function);
  }
  if (users.empty()) return;

  const SmallPtrSet<Function*, 16> own(from_range, make_pointer_range(module));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  link_needed(module, std::move(library));
  answer(module, "has_fma", options.has_fma);
  answer(module, "has_scale", options.has_scale);
  for (Function& function : module) {
    if (function.getName().starts_with(scale_prefix)) {
      make_pure(function);
    } else if (!function.isDeclaration() &&
               (!own.contains(&function) || function.getName().starts_with(library_prefix))) {
      function.setAttributes({});
      function.setComdat(nullptr);
      function.setLinkage(GlobalValue::InternalLinkage);
      function.setDoesNotThrow();
      // The answers above leave half of it dead, which must not count towards its size.
      optimizer.run(function, "instsimplify,simplifycfg,adce");
    }
  }
  for (GlobalVariable& table : module.globals()) {
    table.setComdat(nullptr);
    table.setLinkage(GlobalValue::PrivateLinkage);
  }
  for (Function* function : users) {
    keep_calls_if_too_large(*function, options.most_inlined_instructions);
    inline_calls(*function);
    optimizer.simplify(*function);
  }
}

}  // namespace vcc::compiler
