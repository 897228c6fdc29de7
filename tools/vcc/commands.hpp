// The commands of `vcc`. Each returns the exit status, and throws vcc::Error for a failure that it cannot go on from.
#pragma once

#include <string>
#include <vector>

#include "build/build.hpp"
#include "warmup/warm.hpp"

namespace vcc::cli {

struct CompilerArguments {
  bool fast_math = false;
  bool check = false;
  bool line_tables = false;
  build::WorkerLimits limits;
};

struct BuildArguments {
  std::vector<std::string> paths;
  std::string output;
  std::string database;
  bool no_database = false;
  std::string objects;
  std::string peer_objects;
  std::string embed;
  std::string depfile;
  std::string depfile_target;
  std::vector<std::string> targets;
  std::vector<std::string> flags;
  CompilerArguments compiler;
  bool json = false;
  bool quiet = false;
};

struct RunArguments {
  std::string path;
  std::string device;
  CompilerArguments compiler;
  std::vector<std::string> program_arguments;
};

struct InspectArguments {
  std::string path;
  std::string level;
  std::string variant;
  std::vector<std::string> after;
  bool schedules = false;
  bool json = false;
  bool ir = false;
  bool lowered = false;
  bool assembly = false;
};

struct WarmupArguments {
  std::string folder = "vcc-out";
  std::vector<std::string> workloads;
  std::vector<std::string> axes;
  std::string device;
  warmup::Options options;
  bool json = false;
  bool quiet = false;
};

struct CacheArguments {
  std::string action;
  std::string file;
  bool json = false;
};

int build_command(const BuildArguments& arguments);
int run_command(const RunArguments& arguments);
// Throws vcc::Error unless --after can take it.
void check_pass_name(const std::string& name);

int inspect_command(const InspectArguments& arguments);
int warmup_command(const WarmupArguments& arguments);
int cache_command(const CacheArguments& arguments);
int devices_command(bool json);

// "Row=1,64". Throws vcc::Error.
std::pair<std::string, std::vector<Index>> parse_axis_option(const std::string& text);

// Builds with this installation's headers, and prints the diagnostics.
build::Report build_kernels(const build::Selection& selection, const BuildArguments& arguments, const fs::path& output);

}  // namespace vcc::cli
