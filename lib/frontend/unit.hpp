// Parses one source file with Clang. This header hides Clang from the rest of the compiler.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "edf/artifact.hpp"
#include "edf/kernel_name.hpp"
#include "passes/diagnostic.hpp"

namespace vcc::frontend {

struct Kernel {
  edf::Identity identity;  // without ids if the file has a source error
  edf::KernelName path;
  Location location;
  std::vector<std::string> parameter_names;
  std::string signature;
  std::string entry_symbol;
  std::string function_symbol;
  bool defined_here = true;          // if not, this file marks it and launches it
  std::vector<Diagnostic> problems;  // if there are any, it has no entry
};

struct Definition {
  std::uint64_t fingerprint = 0;
  Location location;
  bool visible = true;  // to other files
};

struct Unit {
  fs::path file;
  std::string errors;  // as Clang prints them; if there are any, there is no bitcode
  std::vector<Kernel> kernels;
  std::string bitcode;
  std::map<std::string, Definition, std::less<>> definitions;  // by symbol
  std::map<std::string, std::string> sources;                  // each of the user's files that was read, and its hash
};

struct ParseOptions {
  fs::path vcc_include;
  std::vector<std::string> flags;
};

Unit parse_unit(const fs::path& file, const ParseOptions& options);

}  // namespace vcc::frontend
