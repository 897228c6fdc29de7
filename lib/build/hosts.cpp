#include "build/hosts.hpp"

#include <llvm/ADT/STLExtras.h>
#include <vcc/error.hpp>

#include <map>
#include <set>

#include "support/machine.hpp"
#include "support/text.hpp"
#include "targets/targets.hpp"

namespace vcc::build {

namespace {

struct Native {
  std::string architecture;
  std::vector<std::string> levels;
};

std::map<std::string, Native> native_targets() {
  std::map<std::string, Native> natives;
  for (const std::string architecture : {"aarch64", "x86_64"}) {
    const Native whole{architecture, targets::native_levels(architecture)};
    for (const std::string& level : whole.levels) natives["native:" + level] = {architecture, {level}};
    natives["native:" + architecture] = whole;
    if (architecture == host_architecture) natives["native"] = whole;
  }
  return natives;
}

}  // namespace

// An accelerator's code keeps its host's meaning, so each host gets its own.
std::vector<Host> hosts_for(const std::vector<std::string>& targets, bool check) {
  const std::map<std::string, Native> natives = native_targets();
  std::map<std::string, std::string> accelerators{{"cuda", targets::cuda_level},
                                                  {"opencl", targets::opencl_level},
                                                  {"hexagon", "hexagon-" + targets::hexagon_versions().front()}};
  for (const std::string& version : targets::hexagon_versions())
    accelerators["hexagon:" + version] = "hexagon-" + version;

  std::map<std::string, std::set<std::string>> architectures;
  std::map<std::string, std::string> levels;
  for (const std::string& target : targets.empty() ? std::vector<std::string>{"native"} : targets) {
    if (natives.contains(target)) {
      const Native& native = natives.at(target);
      architectures[native.architecture].insert(native.levels.begin(), native.levels.end());
    } else if (!accelerators.contains(target)) {
      throw Error(cat("there is no target '", target, "'; there are: ", join(llvm::make_first_range(natives), ", "),
                      ", ", join(llvm::make_first_range(accelerators), ", ")));
    } else if (check) {
      throw Error(
          cat("--check builds for native only, and not for ", target, "; a kernel has the same faults on both"));
    } else {
      levels.emplace(accelerators.at(target), target);
    }
  }

  std::vector<Host> hosts;
  for (const auto& [architecture, wanted] : architectures) {
    hosts.push_back({architecture,
                     architecture == host_architecture ? "native" : "native:" + architecture,
                     {wanted.begin(), wanted.end()}});
    // Checked code has no use for vectors, so the lowest level serves.
    if (check) hosts.back().levels.resize(1);
  }
  if (hosts.empty()) hosts.push_back({host_architecture, "", {}});
  for (Host& host : hosts) {
    for (const auto& [level, target] : levels) {
      host.targets += (host.targets.empty() ? "" : ",") + target;
      host.levels.push_back(level);
    }
  }
  return hosts;
}

}  // namespace vcc::build
