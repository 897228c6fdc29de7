// From parsed files to each kernel's portable entry, for one kind of processor.
#pragma once

#include "build/units.hpp"

namespace vcc::build {

struct BuiltKernel {
  edf::Identity identity;
  Location location;
  fs::path artifact;
  edf::Entry entry = {};
  std::vector<Diagnostic> warnings = {};
  std::vector<Diagnostic> problems = {};  // why it has no entry
  std::vector<const Unit*> broken = {};   // files with errors, where what it lacks may be
  bool compiled = false;                  // by this build
  double seconds = 0;                     // of processor time that it has taken

  Diagnostic compiler_fault(const std::string& cause) const;
};

// Adds to `units` the files that the kernels' helpers are in. `roots` travel with the output if it is inside one.
std::vector<BuiltKernel> portable_kernels(Session& session, Units& units, const std::vector<fs::path>& roots);

}  // namespace vcc::build
