// What a build is asked to do.
#pragma once

#include "build/hosts.hpp"
#include "build/workers.hpp"
#include "support/files.hpp"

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
struct RunSettings {
  WorkerLimits limits;
  bool show_progress = false;
  bool quiet = false;
};

}  // namespace vcc::build
