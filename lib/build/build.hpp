// `vcc build`: from a source tree to a folder of artifacts.
#pragma once

#include <string>
#include <vector>

#include "build/source_tree.hpp"

namespace vcc::build {

struct Options {
  fs::path output;
  fs::path vcc_include;
  std::vector<std::string> flags;
  bool fast_math = false;
  bool check = false;
  unsigned jobs = 1;
};

struct KernelOutcome {
  std::string name;
  fs::path artifact;
  std::string refusal;  // empty if it was written
};

struct Report {
  std::vector<KernelOutcome> kernels;
  std::size_t files = 0;
  std::string diagnostics;  // ready to print
  bool failed = false;
};

// A kernel that fails does not stop the others. Throws vcc::Error only if the output cannot be written.
Report build(const SourceTree& tree, const Options& options);

}  // namespace vcc::build
