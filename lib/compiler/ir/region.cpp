#include "compiler/ir/region.hpp"

#include <llvm/IR/Module.h>

#include "compiler/ir/builtins.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral ordered_loops_name = "vcc.ordered";

}  // namespace

std::vector<Region> Region::in(Function& function) {
  std::vector<Region> regions;
  for (CallInst* call : calls_to(function, region_name)) regions.emplace_back(call);
  return regions;
}

FunctionCallee Region::declare(Module& module) {
  LLVMContext& context = module.getContext();
  Type* pointer = PointerType::getUnqual(context);
  Type* index = Type::getInt64Ty(context);
  FunctionCallee callee = module.getOrInsertFunction(
      region_name, FunctionType::get(Type::getVoidTy(context), {pointer, pointer, pointer, index, index, index}, true));
  // A body has exactly one call, so what is known of that call's operands holds inside it.
  for (const auto attribute : {Attribute::NoDuplicate, Attribute::NoMerge, Attribute::NoUnwind})
    cast<Function>(callee.getCallee())->addFnAttr(attribute);
  return callee;
}

void Region::describe(Function& body, const RegionTraits& traits) {
  body.addFnAttr("vcc.kind", std::to_string(static_cast<int>(traits.kind)));
  body.addFnAttr("vcc.rank", std::to_string(traits.rank));
  body.addFnAttr("vcc.size", std::to_string(traits.total_size));
  body.addFnAttr("vcc.alignment", std::to_string(traits.total_alignment.value()));
  body.addFnAttr("vcc.location", traits.location);
}

RegionTraits Region::traits() const {
  const auto number = [&](StringRef name) { return body().getFnAttributeAsParsedInteger(name); };
  return {.kind = kind(),
          .rank = static_cast<unsigned>(number("vcc.rank")),
          .total_size = number("vcc.size"),
          .total_alignment = Align(number("vcc.alignment")),
          .location = body().getFnAttribute("vcc.location").getValueAsString().str()};
}

RegionKind Region::kind() const { return static_cast<RegionKind>(body().getFnAttributeAsParsedInteger("vcc.kind")); }

bool Region::is_reduction() const {
  switch (kind()) {
    case RegionKind::Loop: return false;
    case RegionKind::Sum:
    case RegionKind::Maximum:
    case RegionKind::Minimum:
    case RegionKind::Custom: return true;
  }
  throw std::logic_error("a region is of no known kind");
}

SmallVector<Function*, 2> Region::functions() const {
  if (is_reduction()) return {&body(), &merge()};
  return {&body()};
}

SmallVector<Value*> Region::captures() const { return SmallVector<Value*>(drop_begin(call_->args(), first_capture)); }

Value* Region::operand_for(const Argument& parameter) const {
  const unsigned position = parameter.getArgNo();
  if (position < region_axes) return count(position);
  if (position < first_body_capture) return total();
  return call_->getArgOperand(first_capture + position - first_body_capture);
}

std::optional<unsigned> capture_number(const Value* value) {
  const auto* parameter = dyn_cast_if_present<Argument>(value);
  if (parameter == nullptr || parameter->getArgNo() < Region::first_body_capture) return std::nullopt;
  return parameter->getArgNo() - Region::first_body_capture;
}

std::vector<Region> all_regions(Function& entry) {
  std::vector<Region> regions;
  for (const Region& region : Region::in(entry)) {
    regions.push_back(region);
    append_range(regions, all_regions(region.body()));
  }
  return regions;
}

bool can_fail(Function& function) {
  return !calls_to(function, fail_name).empty() || any_of(Region::in(function), [](const Region& region) {
    return any_of(region.functions(), [](Function* inner) { return can_fail(*inner); });
  });
}

std::optional<Region> region_of(Function& function) {
  for (User* user : function.users())
    if (callee_name(*user) == region_name && user->getOperand(0) == &function) return Region(cast<CallInst>(user));
  return std::nullopt;
}

void note_ordered_loop(Module& module, StringRef location, StringRef reason) {
  LLVMContext& context = module.getContext();
  module.getOrInsertNamedMetadata(ordered_loops_name)
      ->addOperand(MDNode::get(context, {MDString::get(context, location), MDString::get(context, reason)}));
}

SmallVector<std::pair<std::string, std::string>> ordered_loops(const Module& module) {
  SmallVector<std::pair<std::string, std::string>> loops;
  if (const NamedMDNode* notes = module.getNamedMetadata(ordered_loops_name))
    for (const MDNode* note : notes->operands())
      loops.emplace_back(cast<MDString>(note->getOperand(0))->getString(),
                         cast<MDString>(note->getOperand(1))->getString());
  return loops;
}

}  // namespace vcc::compiler
