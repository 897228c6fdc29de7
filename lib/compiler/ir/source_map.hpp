// From an instruction back to the user's source. Once a kernel is inlined, an instruction's debug location is the
// chain of calls that led to it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/ir/diagnostic.hpp"

namespace llvm {
class DIFile;
class DILocation;
class Instruction;
class Module;
class StringRef;
}  // namespace llvm

namespace vcc::compiler {

class SourceMap {
 public:
  // `user_files` are canonical paths. `kernel` stands in where an instruction has no location in one of them.
  SourceMap(std::set<std::string> user_files, Location kernel);

  // Points at the innermost place in the user's files, with a note for the library's line behind it, if there is
  // one, and for each call between it and the kernel.
  Diagnostic diagnose(const llvm::Instruction& instruction, std::string message);
  Diagnostic diagnose_kernel(std::string message) const { return {kernel_, std::move(message)}; }

  // Reduces each location to that innermost place, under the file's bare name. That is all that later remarks need,
  // and it makes the module the same in whatever folder it is built. Line tables need the folder too.
  void compact(llvm::Module& module, bool for_line_tables);

 private:
  const std::string& path_of(const llvm::DIFile* file);
  const llvm::DILocation* innermost_user_frame(const llvm::DILocation* frame);

  std::set<std::string> user_files_;
  Location kernel_;
  std::map<const llvm::DIFile*, std::string> paths_;
};

// "file:line:column" of a compacted location, or "" if there is none.
std::string location_text(const llvm::Instruction& instruction);

// A symbol as the source spells it, without parameters: "demo::helper". A long one loses its template arguments.
std::string source_name(llvm::StringRef symbol);

}  // namespace vcc::compiler
