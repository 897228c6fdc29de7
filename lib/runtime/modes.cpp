#include "runtime/modes.hpp"

#include <vcc/dry_run.hpp>
#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <atomic>

#include "runtime/kernel.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

std::atomic<long> dry_runs;
thread_local long real_runs = 0;
std::atomic<bool> leaked;
std::atomic<RuntimeKind> current_kind{RuntimeKind::Sync};

}  // namespace

DryRun::DryRun() {
  if (dry_runs++ == 0) leaked = false;
}
DryRun::~DryRun() { --dry_runs; }

RealRun::RealRun() { ++real_runs; }
RealRun::~RealRun() { --real_runs; }

bool dry_run() { return dry_runs != 0; }

LaunchMode launch_mode() { return dry_run() && real_runs == 0 ? LaunchMode::Skip : LaunchMode::Execute; }

void set_runtime_kind(RuntimeKind kind) {
  if (kind != RuntimeKind::Sync && kind != RuntimeKind::Async && kind != RuntimeKind::NoStd)
    throw Error(
        cat("the runtime kind is ", static_cast<int>(kind), ", which is not one of: Sync (0), Async (1), NoStd (2)"));
  current_kind = kind;
}

RuntimeKind runtime_kind() { return current_kind; }

void detail::warn_of_skipped_data(const Kernel& writer) {
  warn_once("dry run", cat("a tensor is read back that ", writer.name.qualified(),
                           " would have written, but a dry run skipped that launch"));
}

void detail::note_skipped_data_on_host() { leaked = true; }
bool detail::skipped_data_is_on_host() { return leaked; }

}  // namespace vcc
