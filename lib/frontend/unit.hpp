// What is known of one source file once it is parsed.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir/diagnostic.hpp"
#include "edf/artifact.hpp"
#include "edf/kernel_name.hpp"
#include "frontend/host_flags.hpp"
#include "frontend/token_scan.hpp"

namespace vcc::frontend {

struct Kernel {
  edf::Identity identity;  // without ids if the file has a source error
  edf::KernelName path;
  Location location;
  std::vector<std::string> parameter_names;
  std::string signature;
  std::vector<edf::Record> records;
  std::string entry_symbol;
  std::string function_symbol;
  bool defined_here = true;          // if not, this file marks it and launches it
  std::vector<Diagnostic> problems;  // if there are any, it has no entry
};

// A function or variable that files may share, or a kernel's own.
struct Symbol {
  std::string name;
  bool defined = false;
  bool visible = true;  // to other files
  bool weak = false;    // another definition replaces it
  Location location;    // with no file if it is a library's
  std::uint64_t fingerprint = 0;
  std::vector<Word> words = {};          // those that a definition must spell, its own name first
  std::vector<std::uint32_t> uses = {};  // the unit's symbols that its definition needs
};

struct Unit {
  fs::path file;  // canonical
  bool line_tables = false;
  std::string errors;  // as Clang prints them; if there are any, there is no bitcode
  std::vector<Kernel> kernels;
  std::string bitcode;
  std::vector<Symbol> symbols;                 // sorted by name
  std::map<std::string, std::string> sources;  // each of the user's files that was read, and its hash
  // Each path that the parse opened or sought, with its state_of().
  std::vector<std::pair<std::string, std::string>> inputs;

  const Symbol* find(std::string_view name) const;
};

struct ParseOptions {
  fs::path vcc_include;
  std::string architecture;
  bool check = false;
  bool fast_math = false;
  std::vector<fs::path> roots;  // left out of __FILE__, so that code does not depend on where it was built
};

}  // namespace vcc::frontend
