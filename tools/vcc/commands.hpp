// The commands of `vcc`. Each returns the exit status, and throws vcc::Error for a failure that it cannot go on from.
#pragma once

#include <string>
#include <vector>

#include "build/build.hpp"

namespace vcc::cli {

struct BuildArguments {
  std::vector<std::string> paths;
  std::string output;
  std::vector<std::string> flags;
  bool fast_math = false;
  unsigned jobs = 1;
  bool json = false;
  bool quiet = false;
};

struct RunArguments {
  std::string path;
  std::string device;
  bool fast_math = false;
  unsigned jobs = 1;
  std::vector<std::string> program_arguments;
};

struct InspectArguments {
  std::string path;
  std::string level;
  bool json = false;
  bool ir = false;
  bool lowered = false;
  bool assembly = false;
};

int build_command(const BuildArguments& arguments);
int run_command(const RunArguments& arguments);
int inspect_command(const InspectArguments& arguments);
int devices_command(bool json);

// The folder that holds bin/vcc, include/ and lib/.
inline fs::path installation() { return executable_path().parent_path().parent_path(); }

// Builds with this installation's headers, and prints the diagnostics.
build::Report build_kernels(const build::SourceTree& tree, build::Options options);

}  // namespace vcc::cli
