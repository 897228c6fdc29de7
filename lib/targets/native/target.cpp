#include "targets/native/target.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "passes/alias_scopes.hpp"
#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/link_math.hpp"
#include "passes/optimizer.hpp"
#include "passes/specialize.hpp"
#include "targets/native/callbacks.hpp"
#include "targets/native/machine.hpp"
#include "targets/native/object.hpp"
#include "targets/native/threads.hpp"

namespace vcc::targets::native {

using namespace llvm;
using namespace passes;

namespace {

Box map_region(const Region& region, edf::Variant& variant, const char* how) {
  variant.loops.push_back({region.traits().location, how});
  for (const Region& inner : Region::in(region.body()))
    run_in_place(inner, map_region(inner, variant, "on its parent's thread"));
  if (region.traits().kind == RegionKind::Sum)
    for (User* user : region.body().getArg(region_axes)->users())
      if (auto* store = dyn_cast<StoreInst>(user))
        if (auto* add = dyn_cast<Instruction>(store->getValueOperand());
            add != nullptr && add->getOpcode() == Instruction::FAdd)
          add->setHasAllowReassoc(true);
  return serial_box(region);
}

std::unique_ptr<Module> lower_variant(const edf::Entry& source, const Level& level, edf::Variant& variant,
                                      Optimizer& optimizer, LLVMContext& context) {
  auto module = read_bitcode(source.bitcode, context);
  Function& kernel = entry_of(*module);
  pin_arguments(kernel, variant.pins);
  add_alias_scopes(kernel, variant.disjoint);
  if (source.fast_math) relax_arithmetic(*module);
  simplify_kernel(kernel, optimizer);
  link_math(*module, {source.fast_math, level.has_fma, false});
  simplify_kernel(kernel, optimizer);

  for (const auto& [location, reason] : ordered_loops(*module))
    variant.loops.push_back({location, "in order, because " + reason});
  SmallVector<Function*> functions;
  for (const Region& region : Region::in(kernel)) {
    const WorkBound work = work_bound(region.body());
    functions.push_back(run_on_threads(region, map_region(region, variant, "threads"), work,
                                       variant.symbol + ".loop" + Twine(functions.size() + 1)));
  }

  Builder builder(context);
  Function* entry =
      start_function(builder, *module, variant.symbol, builder.getInt32Ty(), kernel.getFunctionType()->params());
  builder.CreateCall(&kernel, parameters_of(*entry));
  builder.CreateRet(builder.getInt32(0));
  entry->setLinkage(GlobalValue::ExternalLinkage);
  kernel.setLinkage(GlobalValue::InternalLinkage);
  functions.push_back(entry);
  for (Function* function : functions) {
    inline_calls(*function);
    lower_callbacks(*function);
  }
  StripDebugInfo(*module);
  optimizer.run(*module, "globaldce");
  verify(*module, "lowering");
  return module;
}

// The linker would read what follows an '@' as a version.
std::string symbol_for(const edf::Entry& entry, const std::string& variant) {
  std::string symbol = entry.identity.name + '.' + variant;
  std::ranges::replace(symbol, '@', '_');
  return symbol;
}

}  // namespace

edf::Image compile(const edf::Entry& entry, const std::string& level_name, std::string* final_ir) {
  const Level& level = level_named(level_name);
  const auto machine = create_machine(level);
  LLVMContext context;
  context.setDiscardValueNames(true);
  Module module("kernel", context);
  aim_at(module, level, *machine);
  Optimizer portable;

  edf::Image image{"native", level_name, {}, {}};
  const std::vector<edf::Pin> pins = dense_pins(edf::parse_signature(entry.signature));
  image.variants.push_back({"dense", symbol_for(entry, "dense"), pins, true, {}});
  image.variants.push_back({"general", symbol_for(entry, "general"), {}, false, {}});
  for (edf::Variant& variant : image.variants) {
    auto lowered = lower_variant(entry, level, variant, portable, context);
    aim_at(*lowered, level, *machine);
    module.getOrInsertFunction(variant.symbol, lowered->getFunction(variant.symbol)->getFunctionType());
    link_needed(module, std::move(lowered));
  }
  Optimizer(machine.get()).run(module, "default<O2>");
  if (final_ir != nullptr) raw_string_ostream(*final_ir) << module;
  image.code = emit_shared_object(module, *machine);
  return image;
}

}  // namespace vcc::targets::native
