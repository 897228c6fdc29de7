#include "compiler/ir/source_map.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>

#include "compiler/ir/line_tables.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// With a place before it and advice after it, a name of this length still leaves a message under 200 characters.
constexpr std::size_t longest_name = 60;

// A library's templates have arguments of thousands of characters.
std::string abbreviated(const std::string& name) {
  if (name.size() <= longest_name) return name;
  std::string shorter;
  int depth = 0;
  for (const char letter : name) {
    const bool is_operator = depth == 0 && StringRef(shorter).rtrim("<>=-").ends_with("operator");
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) shorter += letter;
    if (letter == '<' && !is_operator && depth++ == 0) shorter += "...";
  }
  return shorter.size() <= longest_name ? shorter : "..." + shorter.substr(shorter.size() - longest_name + 3);
}

// The lines of vcc's own headers would tell a user nothing.
bool is_own(const DILocation* frame) {
  static const Regex prefix("^(_ZZ?NK?3vcc|vcc_)");
  return prefix.match(frame->getScope()->getSubprogram()->getLinkageName());
}

std::string function_name(const DILocation* frame) {
  const DISubprogram* function = frame->getScope()->getSubprogram();
  if (function->getName().starts_with("operator()")) return "a lambda or function object";
  if (function->getName().starts_with("__cxx_global_var_init"))
    return cat("the initialiser of '", source_name(function->getLinkageName()), '\'');
  const bool mangled = !function->getLinkageName().empty();
  return cat('\'', mangled ? source_name(function->getLinkageName()) : function->getName().str(), '\'');
}

}  // namespace

SourceMap::SourceMap(std::set<std::string> user_files, Location kernel)
    : user_files_(std::move(user_files)), kernel_(std::move(kernel)) {}

const std::string& SourceMap::path_of(const DIFile* file) {
  const auto [entry, added] = paths_.try_emplace(file);
  std::error_code ignored;
  if (added && file != nullptr)
    entry->second = fs::weakly_canonical(fs::path(file->getDirectory().str()) / file->getFilename().str(), ignored);
  return entry->second;
}

const DILocation* SourceMap::innermost_user_frame(const DILocation* frame) {
  while (frame != nullptr && (frame->getLine() == 0 || !user_files_.contains(path_of(frame->getFile()))))
    frame = frame->getInlinedAt();
  return frame;
}

Diagnostic SourceMap::diagnose(const Instruction& instruction, std::string message) {
  const DILocation* frame = innermost_user_frame(instruction.getDebugLoc());
  if (frame == nullptr) return diagnose_kernel(std::move(message));
  const auto place = [&](const DILocation* at) {
    return Location{path_of(at->getFile()), at->getLine(), at->getColumn()};
  };

  Diagnostic diagnostic{place(frame), std::move(message)};
  if (const DILocation* innermost = instruction.getDebugLoc();
      innermost != frame && innermost->getLine() != 0 && !is_own(innermost))
    diagnostic.notes.push_back({place(innermost), cat("the library does that here, in ", function_name(innermost))});
  while (const DILocation* caller = innermost_user_frame(frame->getInlinedAt())) {
    diagnostic.notes.push_back({place(caller), cat("in ", function_name(frame), ", called from here")});
    frame = caller;
  }
  diagnostic.notes.push_back({kernel_, cat("in the kernel ", function_name(frame))});
  return diagnostic;
}

void SourceMap::compact(Module& module, bool for_line_tables) {
  std::vector<std::pair<Instruction*, Location>> places;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (const DILocation* frame = innermost_user_frame(instruction.getDebugLoc()))
        places.push_back({&instruction, {path_of(frame->getFile()), frame->getLine(), frame->getColumn()}});
  StripDebugInfo(module);

  DIBuilder builder(module);
  DICompileUnit* unit = builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus, builder.createFile("kernel", ""), "vcc",
                                                  true, "", 0, "", DICompileUnit::NoDebug);
  std::map<std::string, DISubprogram*> scopes;
  for (const auto& [instruction, place] : places) {
    DISubprogram*& scope = scopes[place.file];
    if (scope == nullptr) {
      const fs::path path(place.file);
      DIFile* file = builder.createFile(path.filename().string(), for_line_tables ? path.parent_path().string() : "");
      scope =
          builder.createFunction(unit, "", "", file, 0, builder.createSubroutineType(builder.getOrCreateTypeArray({})),
                                 0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
    }
    instruction->setDebugLoc(DILocation::get(module.getContext(), place.line, place.column, scope));
  }
  builder.finalize();
  if (for_line_tables) module.addModuleFlag(Module::Max, line_tables_flag, 1);
}

std::string location_text(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc();
  if (place == nullptr || place->getLine() == 0) return "";
  return cat(place->getFilename().str(), ':', place->getLine(), ':', place->getColumn());
}

std::string source_name(StringRef symbol) {
  const std::string mangled = symbol.take_until([](char letter) { return letter == '.'; }).str();
  ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(mangled.c_str())) return symbol.str();
  if (!demangler.isFunction()) return abbreviated(demangle(mangled));
  char* text = demangler.getFunctionName(nullptr, nullptr);
  std::string name = text;
  std::free(text);
  return abbreviated(name);
}

}  // namespace vcc::compiler
