#include "frontend/symbols.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Type.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/fingerprint.hpp"
#include "compiler/portable/localize_constants.hpp"

namespace vcc::frontend {

using namespace clang;
using llvm::GlobalValue;

namespace {

void add_name(const NamedDecl* named, std::vector<Word>& words) {
  if (named != nullptr && named->getIdentifier() != nullptr) words.push_back(word(named->getName()));
}

// Nothing for what has no definition of its own in the text: a lambda, a static local, an implicit member.
std::vector<Word> words_of(const NamedDecl& named) {
  const auto* method = dyn_cast<CXXMethodDecl>(&named);
  if (named.isImplicit() || named.getParentFunctionOrMethod() != nullptr ||
      (method != nullptr && method->getParent()->isLambda()))
    return {};
  std::vector<Word> words;
  const DeclarationName name = named.getDeclName();
  if (name.getCXXOverloadedOperator() != OO_None) {
    const char first = getOperatorSpelling(name.getCXXOverloadedOperator())[0];
    words.push_back(word(llvm::isAlpha(first) ? "operator" : std::string("operator") + first));
    // So many files define an operator that its operands have to narrow the search.
    if (const FunctionDecl* function = named.getAsFunction(); method == nullptr && function != nullptr)
      for (const ParmVarDecl* parameter : function->parameters())
        add_name(parameter->getType().getNonReferenceType()->getAsTagDecl(), words);
  } else if (isa<CXXConversionDecl>(named) || name.getCXXLiteralIdentifier() != nullptr) {
    words.push_back(word("operator"));
  }
  add_name(&named, words);
  for (const DeclContext* scope = named.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (!scope->isInlineNamespace()) add_name(dyn_cast<NamedDecl>(scope), words);
  return words;
}

const NamedDecl* definition_or_declaration(const Decl* declaration) {
  const NamedDecl* definition = nullptr;
  if (const auto* function = dyn_cast_or_null<FunctionDecl>(declaration)) definition = function->getDefinition();
  if (const auto* variable = dyn_cast_or_null<VarDecl>(declaration)) definition = variable->getDefinition();
  return definition != nullptr ? definition : dyn_cast_or_null<NamedDecl>(declaration);
}

// A virtual table has no declaration, and is defined with one of its class's functions.
std::vector<Word> words_of_table(StringRef symbol) {
  const std::string text = llvm::demangle(symbol);
  StringRef name = StringRef(text).take_until([](char letter) { return letter == '<'; });
  if (!name.consume_front("vtable for ") || name.starts_with("std::") || name.starts_with("__")) return {};
  return {word(name.substr(name.find_last_of(':') + 1))};
}

class References {
 public:
  // The globals that one names directly.
  const llvm::SetVector<const GlobalValue*>& of(const GlobalValue& global) {
    const auto [entry, added] = known_.try_emplace(&global);
    if (!added) return entry->second;
    llvm::SmallVector<const llvm::Value*> pending(global.operand_values());
    if (const auto* function = dyn_cast<llvm::Function>(&global))
      for (const llvm::Instruction& instruction : instructions(*function))
        llvm::append_range(pending, instruction.operand_values());
    if (const auto* variable = dyn_cast<llvm::GlobalVariable>(&global))
      pending.push_back(compiler::initialiser_of(*variable));
    for (llvm::SmallPtrSet<const llvm::Value*, 32> seen; !pending.empty();) {
      const auto* constant = dyn_cast_or_null<llvm::Constant>(pending.pop_back_val());
      if (constant == nullptr || !seen.insert(constant).second) continue;
      if (const auto* named = dyn_cast<GlobalValue>(constant)) {
        entry->second.insert(named);
      } else {
        llvm::append_range(pending, constant->operand_values());
      }
    }
    return entry->second;
  }

 private:
  std::map<const GlobalValue*, llvm::SetVector<const GlobalValue*>> known_;
};

void find_uses(const llvm::Module& module, std::vector<Symbol>& symbols) {
  llvm::DenseMap<const GlobalValue*, std::uint32_t> numbers;
  for (const Symbol& symbol : symbols) numbers.try_emplace(module.getNamedValue(symbol.name), numbers.size());
  References references;
  for (Symbol& symbol : symbols) {
    llvm::SetVector<const GlobalValue*> reached;
    reached.insert(module.getNamedValue(symbol.name));
    for (std::size_t i = 0; i < reached.size(); ++i) {
      if (const auto listed = numbers.find(reached[i]); i > 0 && listed != numbers.end()) {
        symbol.uses.push_back(listed->second);
      } else {
        reached.insert_range(references.of(*reached[i]));
      }
    }
  }
}

}  // namespace

std::vector<Symbol> list_symbols(CodeGenerator& generator, const std::vector<Kernel>& kernels,
                                 const UserPlace& place_of) {
  llvm::StringSet<> of_kernels;
  for (const Kernel& kernel : kernels) of_kernels.insert_range(std::array{kernel.entry_symbol, kernel.function_symbol});

  const llvm::Module& module = *generator.GetModule();
  compiler::Fingerprinter fingerprinter;
  std::vector<Symbol> symbols;
  for (const GlobalValue& global : module.global_values()) {
    const StringRef name = global.getName();
    const bool of_kernel = !name.empty() && of_kernels.contains(name);
    if ((global.hasLocalLinkage() && !of_kernel) || name.starts_with("llvm.")) continue;
    const NamedDecl* named = definition_or_declaration(generator.GetDeclForMangledName(name));
    Symbol symbol{.name = name.str(),
                  .defined = !global.isDeclarationForLinker(),
                  .visible = !global.hasLocalLinkage(),
                  .weak = global.hasWeakAnyLinkage(),
                  .location = named != nullptr ? place_of(named->getLocation()) : Location()};
    const bool from_library = symbol.location.file.empty();
    // Each file has its own copy of a library's inline function, which flags such as NDEBUG may rightly change.
    if (from_library && !of_kernel && global.isDiscardableIfUnused()) continue;
    if (symbol.defined) symbol.fingerprint = fingerprinter.definition(global);
    if (symbol.visible && !global.hasAvailableExternallyLinkage())
      symbol.words = from_library ? words_of_table(name) : words_of(*named);
    symbols.push_back(std::move(symbol));
  }
  std::ranges::sort(symbols, {}, &Symbol::name);
  find_uses(module, symbols);
  return symbols;
}

}  // namespace vcc::frontend
