#include "build/linker.hpp"

#include <llvm/IR/Module.h>

#include "passes/bitcode.hpp"
#include "passes/builtins.hpp"
#include "passes/fingerprint.hpp"
#include "passes/flatten.hpp"
#include "passes/source_map.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

const frontend::Definition& definition_of(const Linker::Defined& defined) {
  return defined.unit.definitions.find(defined.symbol)->second;
}

Diagnostic conflict(const Linker::Defined& first, const Linker::Defined& second, const frontend::Kernel& kernel) {
  return {definition_of(first).location,
          cat('\'', passes::source_name(first.symbol), "' has two different definitions, in ",
              display_path(first.unit.file), " and in ", display_path(second.unit.file),
              "; give one another name, or make it static"),
          {{definition_of(second).location, "the other definition"},
           {kernel.location, cat("needed by the kernel '", kernel.identity.name, '\'')}}};
}

}  // namespace

Linker::Linker(std::span<const frontend::Unit> units) {
  for (const frontend::Unit& unit : units)
    for (const auto& [symbol, definition] : unit.definitions)
      if (definition.visible) definers_[symbol].push_back(&unit);
}

// The root ends up under the entry's name, which no source can spell.
LinkedKernel Linker::gather(const Defined& root, llvm::LLVMContext& context) const {
  auto home = passes::read_bitcode_lazily(root.unit.bitcode, context);
  llvm::GlobalValue* definition = home->getNamedValue(root.symbol);
  definition->setLinkage(llvm::GlobalValue::ExternalLinkage);
  definition->setName(passes::entry_name);

  LinkedKernel linked{std::make_unique<llvm::Module>("kernel", context), root.unit.sources};
  llvm::Module& module = *linked.module;
  module.getOrInsertFunction(passes::entry_name, llvm::cast<llvm::FunctionType>(definition->getValueType()));
  passes::link_needed(module, std::move(home));

  for (std::set<std::string> tried;;) {
    const auto missing = llvm::find_if(module.global_values(), [&](const llvm::GlobalValue& global) {
      return global.isDeclaration() && definers_.contains(global.getName()) &&
             tried.insert(global.getName().str()).second;
    });
    if (missing == module.global_values().end()) break;
    const frontend::Unit& definer = *definers_.at((*missing).getName()).front();
    passes::link_needed(module, passes::read_bitcode_lazily(definer.bitcode, context));
    linked.sources.insert(definer.sources.begin(), definer.sources.end());
  }
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  return linked;
}

std::uint64_t Linker::flattened_fingerprint(const Defined& definition) const {
  llvm::LLVMContext context;
  if (passes::read_bitcode_lazily(definition.unit.bitcode, context)->getFunction(definition.symbol) == nullptr)
    return definition_of(definition).fingerprint;
  const LinkedKernel linked = gather(definition, context);
  passes::SourceMap sources({}, definition_of(definition).location);
  passes::flatten(passes::entry_of(*linked.module), sources);
  return passes::Fingerprinter().definition(passes::entry_of(*linked.module));
}

// One source can give different IR in two files, as when only one of them sees the value of an extern constant.
// Linking and flattening removes such differences.
bool Linker::agree(const Defined& first, const Defined& second) const {
  return definition_of(first).fingerprint == definition_of(second).fingerprint ||
         flattened_fingerprint(first) == flattened_fingerprint(second);
}

LinkedKernel Linker::link(const frontend::Unit& unit, const frontend::Kernel& kernel,
                          llvm::LLVMContext& context) const {
  LinkedKernel linked = gather({unit, kernel.entry_symbol}, context);
  for (const llvm::GlobalValue& global : linked.module->global_values()) {
    const auto definers = definers_.find(global.getName());
    if (global.hasLocalLinkage() || definers == definers_.end()) continue;
    const Defined first{*definers->second.front(), definers->first};
    for (const frontend::Unit* other : llvm::drop_begin(definers->second))
      if (!agree(first, {*other, first.symbol})) throw Refused(conflict(first, {*other, first.symbol}, kernel));
  }
  return linked;
}

}  // namespace vcc::build
