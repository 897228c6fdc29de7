#include "compiler/ir/lane_builtins.hpp"

#include <llvm/IR/Module.h>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::array<StringLiteral, 9> names{
    "",           "vcc.non_negative", "vcc.any_lane", "vcc.first_lane", "vcc.greatest",
    "vcc.gather", "vcc.permute",      "vcc.compress", "vcc.dot"};

}  // namespace

LaneBuiltin lane_builtin(const Value& value) {
  const StringRef name = callee_name(value);
  if (!name.starts_with("vcc.")) return LaneBuiltin::None;
  const auto* known = find(names, name.split(':').first);
  return known == names.end() ? LaneBuiltin::None : static_cast<LaneBuiltin>(known - names.begin());
}

CallInst* emit_lane_builtin(Builder& builder, LaneBuiltin which, Type* result, ArrayRef<Value*> operands) {
  FunctionType* type = FunctionType::get(result, types_of(operands), false);
  std::string name = names.at(static_cast<std::size_t>(which)).str();
  raw_string_ostream(name) << ':' << *result << ':' << *operands.front()->getType() << ':' << operands.size();
  auto* function = cast<Function>(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type).getCallee());
  make_pure(*function);
  if (which == LaneBuiltin::Gather) function->setMemoryEffects(MemoryEffects::readOnly());
  // What these give depends on which lanes are at the call, so it must stay where it is.
  if (which == LaneBuiltin::FirstLane || which == LaneBuiltin::Greatest) function->setConvergent();
  if (which == LaneBuiltin::Gather || function->isConvergent()) function->removeFnAttr(Attribute::Speculatable);
  return builder.CreateCall(function, operands);
}

}  // namespace vcc::compiler
