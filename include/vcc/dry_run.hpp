// Dry runs: launches load, tune and cache, and do not execute.
#pragma once

#include <vcc/detail/builtins.hpp>

namespace vcc {

enum class LaunchMode { Execute, Skip };

// Covers every thread and device until the last guard ends. No variable or file can turn this on, since one that was
// left on by accident would make a program silently do nothing.
class VCC_API DryRun {
 public:
  DryRun();
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;
  ~DryRun();
};

// Makes this thread's launches execute inside a dry run. It must end on the thread that made it.
class VCC_API RealRun {
 public:
  RealRun();
  RealRun(const RealRun&) = delete;
  RealRun& operator=(const RealRun&) = delete;
  ~RealRun();
};

VCC_API bool dry_run();

// What a launch that this thread issued now would do.
VCC_API LaunchMode launch_mode();

}  // namespace vcc
