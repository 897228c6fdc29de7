// Pieces of a build, in child processes. Clang and LLVM can crash or run away, and that must cost one piece, by name.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace vcc::build {

struct WorkerLimits {
  unsigned processes = 1;
  double seconds = 300;  // of processor time for one file, or for all the pieces of one kernel
};

struct Reply {
  std::string text;  // what the work returned, or why it failed
  bool failed = false;
};

// Calls work(0) ... work(count - 1) in children, and `done` here as each ends. No child outlives the call, or this
// process, which must have no other threads. `spent` gives the seconds that count against a piece, and this adds its
// own.
void run_in_workers(const WorkerLimits& limits, std::size_t count, const std::function<std::string(std::size_t)>& work,
                    const std::function<double&(std::size_t)>& spent,
                    const std::function<void(std::size_t, Reply)>& done);

}  // namespace vcc::build
