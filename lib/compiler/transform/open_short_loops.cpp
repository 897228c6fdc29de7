#include "compiler/transform/open_short_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/ir/box.hpp"
#include "compiler/transform/specialise.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t enough_tasks = 128;

// Even a loop that only copies makes a task of so many iterations.
constexpr std::uint64_t iterations_for_task = 1 << 16;

// 0 if they are not known.
std::uint64_t iterations_of(const Region& region) {
  std::uint64_t all = 1;
  for (unsigned axis = 0; axis < region_axes; ++axis) {
    const auto* count = dyn_cast<ConstantInt>(region.count(axis));
    all = count != nullptr && !count->isNegative() ? SaturatingMultiply(all, count->getZExtValue()) : 0;
  }
  return all;
}

bool has_more_tasks_inside(const Region& outer) {
  const std::uint64_t tasks = iterations_of(outer);
  const std::vector<Region> inner = Region::in(outer.body());
  // A plain loop of its own would lose its thread.
  return tasks != 0 && tasks < enough_tasks && !inner.empty() && LoopInfo(DominatorTree(outer.body())).empty() &&
         all_of(inner, [&](const Region& region) { return iterations_of(region) / iterations_for_task > tasks; });
}

}  // namespace

void open_short_loops(Function& entry, Optimizer& optimizer) {
  bool has_changed = false;
  for (const Region& outer : Region::in(entry)) {
    if (outer.is_reduction() || can_fail(outer.body()) || !has_more_tasks_inside(outer)) continue;
    note_ordered_loop(*entry.getParent(), outer.traits().location,
                      "it is short, so the loops inside it get the threads");
    run_in_place(outer, serial_box(outer, outer.body()));
    has_changed = true;
  }
  if (!has_changed) return;
  inline_bodies(entry);
  optimizer.run(*entry.getParent(), "globaldce");
  simplify_kernel(entry, optimizer);
}

}  // namespace vcc::compiler
