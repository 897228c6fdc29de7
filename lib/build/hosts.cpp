#include "build/hosts.hpp"

#include <llvm/ADT/STLExtras.h>
#include <vcc/error.hpp>

#include <map>
#include <set>

#include "edf/machine.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::build {

namespace {

struct Native {
  std::string architecture;
  std::vector<std::string> levels;
};

std::map<std::string, Native> native_targets() {
  std::map<std::string, Native> natives;
  for (const std::string architecture : {"aarch64", "x86_64"}) {
    const std::vector<const char*> levels = edf::levels_of(edf::architecture_named(architecture));
    const Native whole{architecture, {levels.begin(), levels.end()}};
    for (const std::string& level : whole.levels) natives["native:" + level] = {architecture, {level}};
    natives["native:" + architecture] = whole;
    if (architecture == host_architecture) natives["native"] = whole;
  }
  return natives;
}

// With the level of each. A target's bare name stands for its lowest.
std::map<std::string, std::string> accelerator_targets() {
  using enum edf::Architecture;
  std::map<std::string, std::string> accelerators;
  for (const edf::Architecture architecture : {Hexagon, Nvptx, Spirv}) {
    const char* lowest = edf::levels_of(architecture).front();
    accelerators[edf::machine_named(lowest).target] = lowest;
  }
  for (const llvm::StringRef level : edf::levels_of(Hexagon))
    accelerators["hexagon:" + level.rsplit('-').second.str()] = level;
  return accelerators;
}

}  // namespace

// An accelerator's code keeps its host's meaning, so each host gets its own.
std::vector<Host> hosts_for(const std::vector<std::string>& targets, bool check) {
  const std::map<std::string, Native> natives = native_targets();
  const std::map<std::string, std::string> accelerators = accelerator_targets();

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
