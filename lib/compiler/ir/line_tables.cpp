#include "compiler/ir/line_tables.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

#include <map>

namespace vcc::compiler {

using namespace llvm;

namespace {

using Places = std::vector<std::pair<Instruction*, const DILocation*>>;

// Everything is inlined, so a function is one scope with the lines of several files.
void describe(Function& function, const Places& places, DIBuilder& builder) {
  const DILocation& first = *places.front().second;
  DISubprogram* whole =
      builder.createFunction(first.getFile(), function.getName(), "", first.getFile(), first.getLine(),
                             builder.createSubroutineType(builder.getOrCreateTypeArray({})), first.getLine(),
                             DINode::FlagZero, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  function.setSubprogram(whole);
  // A call that can be inlined must have a location.
  for (Instruction& instruction : instructions(function))
    if (isa<CallBase>(instruction)) instruction.setDebugLoc(DILocation::get(function.getContext(), 0, 0, whole));
  for (const auto& [instruction, place] : places)
    instruction->setDebugLoc(DILocation::get(function.getContext(), place->getLine(), place->getColumn(),
                                             builder.createLexicalBlockFile(whole, place->getFile())));
}

}  // namespace

void settle_locations(Module& module, bool can_be_debugged) {
  std::vector<std::pair<Function*, Places>> all;
  if (can_be_debugged && module.getModuleFlag(line_tables_flag) != nullptr) {
    for (Function& function : module) {
      Places places;
      for (Instruction& instruction : instructions(function))
        if (const DILocation* place = instruction.getDebugLoc(); place != nullptr && place->getLine() != 0)
          places.emplace_back(&instruction, place);
      if (!places.empty()) all.emplace_back(&function, std::move(places));
    }
  }
  StripDebugInfo(module);
  if (all.empty()) return;

  // Version 4 has each address in place, where the loader can move it.
  module.setModuleFlag(Module::Max, "Dwarf Version", 4);
  DIBuilder builder(module);
  builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus, all.front().second.front().second->getFile(), "vcc", true, "",
                            0, "", DICompileUnit::FullDebug);
  for (const auto& [function, places] : all) describe(*function, places, builder);
  builder.finalize();
}

}  // namespace vcc::compiler
