#include "build/linker.hpp"

#include <llvm/IR/Module.h>

#include "compiler/analysis/fingerprint.hpp"
#include "compiler/ir/bitcode.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/flatten.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

const frontend::Symbol& definition_of(const Linker::Defined& defined) { return *defined.unit.find(defined.symbol); }

// A library's function has no place of the user's.
Location place_of(const Linker::Defined& defined) {
  const Location& location = definition_of(defined).location;
  return location.file.empty() ? Location{defined.unit.file} : location;
}

Diagnostic conflict(const Linker::Defined& first, const Linker::Defined& second, const frontend::Kernel& kernel) {
  return {place_of(first),
          cat('\'', compiler::source_name(first.symbol), "' has two different definitions, ",
              in_both(first.unit, second.unit), "; give one another name, or make it static"),
          {{place_of(second), "the other definition"},
           {kernel.location, cat("needed by the kernel '", kernel.identity.name, '\'')}}};
}

}  // namespace

std::string in_both(const Unit& first, const Unit& second) {
  if (first.file == second.file) return cat("from two commands for ", display_path(first.file));
  return cat("in ", display_path(first.file), " and in ", display_path(second.file));
}

Linker::Linker(const std::vector<const Unit*>& units) {
  for (const bool in_program : {true, false}) {
    for (const Unit* unit : units) {
      if (is_in_program(unit->role) != in_program) continue;
      for (const frontend::Symbol& symbol : unit->symbols) {
        if (!symbol.defined || !symbol.visible) continue;
        std::vector<const Unit*>& definers = definers_[symbol.name];
        if (!symbol.weak)
          std::erase_if(definers, [&](const Unit* other) {
            return other->find(symbol.name)->weak && is_in_program(other->role) == in_program;
          });
        const auto hides_it = [&](const Unit* other) {
          return is_in_program(other->role) != in_program || (symbol.weak && !other->find(symbol.name)->weak) ||
                 other->find(symbol.name)->fingerprint == symbol.fingerprint;
        };
        if (llvm::none_of(definers, hides_it)) definers.push_back(unit);
      }
    }
  }
}

const Unit* Linker::definer_of(std::string_view symbol) const {
  const auto definers = definers_.find(symbol);
  return definers == definers_.end() ? nullptr : definers->second.front();
}

void Linker::add_reach(const Defined& root, Reach& reach) const {
  std::vector<std::pair<const Unit*, const frontend::Symbol*>> pending{{&root.unit, &definition_of(root)}};
  while (!pending.empty()) {
    const auto [unit, symbol] = pending.back();
    pending.pop_back();
    if (!reach.seen.insert(symbol).second) continue;
    reach.units.insert(unit);
    for (const std::uint32_t used : symbol->uses) pending.emplace_back(unit, &unit->symbols[used]);
    if (!symbol->visible) continue;

    reach.shared.push_back(symbol);
    const auto definers = definers_.find(symbol->name);
    if (definers == definers_.end()) {
      if (!symbol->words.empty()) reach.missing.push_back(symbol);
      continue;
    }
    for (const Unit* other : definers->second) {
      const frontend::Symbol* theirs = other->find(symbol->name);
      if (!symbol->defined || symbol->weak || theirs->fingerprint != symbol->fingerprint)
        pending.emplace_back(other, theirs);
    }
  }
}

// The root ends up under the entry's name, which no source can spell.
LinkedKernel Linker::gather(const Defined& root, llvm::LLVMContext& context) const {
  auto home = compiler::read_bitcode_lazily(root.unit.bitcode, context);
  llvm::GlobalValue* definition = home->getNamedValue(root.symbol);
  definition->setLinkage(llvm::GlobalValue::ExternalLinkage);
  definition->setName(compiler::entry_name);

  LinkedKernel linked{std::make_unique<llvm::Module>("kernel", context), root.unit.sources};
  llvm::Module& module = *linked.module;
  module.getOrInsertFunction(compiler::entry_name, llvm::cast<llvm::FunctionType>(definition->getValueType()));
  compiler::link_needed(module, std::move(home));

  for (std::set<std::string> tried;;) {
    const auto missing = llvm::find_if(module.global_values(), [&](const llvm::GlobalValue& global) {
      const Unit* definer = definer_of(global.getName());
      return definer != nullptr &&
             (global.isDeclaration() || (global.hasWeakAnyLinkage() && !definer->find(global.getName())->weak)) &&
             tried.insert(global.getName().str()).second;
    });
    if (missing == module.global_values().end()) break;
    const Unit& definer = *definer_of((*missing).getName());
    // A weak definition gives way.
    if (auto* function = llvm::dyn_cast<llvm::Function>(&*missing)) function->deleteBody();
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&*missing)) variable->setInitializer(nullptr);
    (*missing).setLinkage(llvm::GlobalValue::ExternalLinkage);
    compiler::link_needed(module, compiler::read_bitcode_lazily(definer.bitcode, context));
    linked.sources.insert(definer.sources.begin(), definer.sources.end());
  }
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  return linked;
}

std::uint64_t Linker::flattened_fingerprint(const Defined& definition) const {
  llvm::LLVMContext context;
  if (compiler::read_bitcode_lazily(definition.unit.bitcode, context)->getFunction(definition.symbol) == nullptr)
    return definition_of(definition).fingerprint;
  const LinkedKernel linked = gather(definition, context);
  compiler::SourceMap sources({}, place_of(definition));
  compiler::flatten(compiler::entry_of(*linked.module), sources);
  return compiler::Fingerprinter().definition(compiler::entry_of(*linked.module));
}

// One source can give different IR in two files, as when only one of them sees the value of an extern constant.
// Linking and flattening removes such differences.
bool Linker::agree(const Defined& first, const Defined& second) const {
  return definition_of(first).fingerprint == definition_of(second).fingerprint ||
         flattened_fingerprint(first) == flattened_fingerprint(second);
}

LinkedKernel Linker::link(const Unit& unit, const frontend::Kernel& kernel, llvm::LLVMContext& context) const {
  LinkedKernel linked = gather({unit, kernel.entry_symbol}, context);
  for (const llvm::GlobalValue& global : linked.module->global_values()) {
    const auto definers = definers_.find(global.getName());
    if (global.hasLocalLinkage() || definers == definers_.end()) continue;
    const Defined first{*definers->second.front(), definers->first};
    for (const Unit* other : llvm::drop_begin(definers->second))
      if (!agree(first, {*other, first.symbol})) throw Refused(conflict(first, {*other, first.symbol}, kernel));
  }
  return linked;
}

}  // namespace vcc::build
