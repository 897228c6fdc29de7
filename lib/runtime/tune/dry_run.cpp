#include <vcc/dry_run.hpp>

#include <atomic>

#include "runtime/memory/history.hpp"

namespace vcc {
namespace {

std::atomic<long> dry_runs;
thread_local long real_runs = 0;

}  // namespace

DryRun::DryRun() {
  if (dry_runs++ == 0) detail::forget_skipped_data_on_host();
}
DryRun::~DryRun() { --dry_runs; }

RealRun::RealRun() { ++real_runs; }
RealRun::~RealRun() { --real_runs; }

bool dry_run() { return dry_runs != 0; }

LaunchMode launch_mode() { return dry_run() && real_runs == 0 ? LaunchMode::Skip : LaunchMode::Execute; }

}  // namespace vcc
