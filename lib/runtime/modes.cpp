#include "runtime/modes.hpp"

#include <vcc/dry_run.hpp>

#include <atomic>

#include "runtime/kernel.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

std::atomic<long> dry_runs;
thread_local long real_runs = 0;
std::atomic<bool> leaked;

}  // namespace

DryRun::DryRun() {
  if (dry_runs++ == 0) leaked = false;
}
DryRun::~DryRun() { --dry_runs; }

RealRun::RealRun() { ++real_runs; }
RealRun::~RealRun() { --real_runs; }

bool dry_run() { return dry_runs != 0; }

LaunchMode launch_mode() { return dry_run() && real_runs == 0 ? LaunchMode::Skip : LaunchMode::Execute; }

void detail::warn_of_skipped_data(const Kernel& writer) {
  warn_once("dry run", cat("a tensor is read back that ", writer.name.qualified(),
                           " would have written, but a dry run skipped that launch"));
}

void detail::note_skipped_data_on_host() { leaked = true; }
bool detail::skipped_data_is_on_host() { return leaked; }

}  // namespace vcc
