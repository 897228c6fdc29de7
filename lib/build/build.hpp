// `vcc build`: from a source tree to a folder of artifacts.
#pragma once

#include <string>
#include <vector>

#include "build/hosts.hpp"
#include "build/sources.hpp"
#include "build/workers.hpp"
#include "passes/diagnostic.hpp"

namespace vcc::build {

// What decides the result.
struct Options {
  fs::path output;  // with none, kernels are only checked
  fs::path embed;
  fs::path vcc_include;
  std::vector<Host> hosts;
  bool fast_math = false;
  bool check = false;
};

// What does not.
struct Manner {
  WorkerLimits limits;
  bool show_progress = false;
  bool quiet = false;
};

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

// A kernel that fails does not stop the others. Throws vcc::Error for a bad database, or if it cannot write.
Report build(const Selection& selection, const Options& options, const Manner& manner);

// Whether such a build has been made into this folder before.
bool was_built(const Selection& selection, const fs::path& output);

}  // namespace vcc::build
