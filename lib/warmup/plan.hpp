// Which launches a warm-up issues.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "edf/artifact.hpp"
#include "edf/signature.hpp"

namespace vcc::warmup {

inline constexpr std::size_t most_launches = 10'000;

struct Kernel {
  edf::Entry entry;
  edf::Signature signature;
};

struct Launch {
  const Kernel* kernel;
  std::vector<edf::Slot> arguments;  // with no addresses
  std::string shape;
};

struct Omission {
  std::string kernel;
  std::string reason;
  bool is_fault = false;  // something is broken, where otherwise it was only not asked for
};

struct Sources {
  fs::path artifacts;
  std::map<std::string, std::vector<Index>> axes;
  std::vector<fs::path> workloads;
  std::string target = {};  // the device's
  std::vector<std::string> levels = {};
};

struct Plan {
  std::deque<Kernel> kernels;
  std::vector<Launch> launches;
  std::vector<Omission> omissions;
};

// Throws vcc::Error for bad input, with a line for each fault of a workload file.
Plan make_plan(const Sources& sources);

}  // namespace vcc::warmup
