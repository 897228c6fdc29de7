// What a build has done.
#pragma once

#include "compiler/ir/diagnostic.hpp"
#include "support/files.hpp"

namespace vcc::build {

struct KernelOutcome {
  std::string name;
  std::string targets;
  fs::path artifact;
  std::string refusal;    // empty if it was written
  bool compiled = false;  // by this build, and not an earlier one
};

struct Report {
  std::vector<KernelOutcome> kernels;
  std::size_t files = 0;
  std::size_t parsed = 0;  // by this build
  fs::path database;
  std::vector<std::string> source_errors;  // as Clang prints them, with absolute paths
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> warnings;  // of no place
  std::vector<std::string> files_read;
  bool failed = false;
};

}  // namespace vcc::build
