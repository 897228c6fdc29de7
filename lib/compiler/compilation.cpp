#include "compiler/compilation.hpp"

#include "compiler/cpu/emit.hpp"
#include "compiler/cpu/widen_appends.hpp"
#include "compiler/gpu/control.hpp"
#include "compiler/gpu/emit.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/callbacks.hpp"
#include "compiler/ir/illegal.hpp"
#include "compiler/ir/loop_marks.hpp"
#include "compiler/schedule/fusion.hpp"
#include "compiler/schedule/plan.hpp"
#include "compiler/transform/strip_mine_loops.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

Candidate forced(const Region& region, const Schedule& schedule, const Planning& planning) try {
  check_schedule(region, schedule, planning);
  return {schedule};
} catch (const Illegal& illegal) {
  const std::string location = region.traits().location;
  throw Illegal(cat(location.empty() ? "the loop" : "the loop at " + location, " cannot have the schedule '",
                    to_text(schedule), "': ", illegal.what()));
}

std::vector<Region> planned_regions(const Compilation& compilation) {
  std::vector<Region> regions = Region::in(compilation.entry());
  if (regions.size() != compilation.schedules.size()) throw std::logic_error("the regions have no schedules yet");
  return regions;
}

}  // namespace

Function& Compilation::entry() const { return entry_of(*module); }

void Compilation::report(const std::vector<std::string>& locations, Form form) {
  for (const std::string& location : locations) reports.push_back({location, {form}});
}

void Compilation::plan() {
  const std::vector<Region> regions = Region::in(entry());
  std::vector<Candidate> chosen;
  schedules.clear();
  for (const auto& [number, region] : enumerate(regions)) {
    chosen.push_back(chooser ? forced(region, chooser(number, region, planning()), planning())
                             : candidates(region, planning()).front());
    schedules.push_back(chosen.back().schedule);
    if (!chooser) ask_for_fusion(schedules.back(), planning());
  }
  settle_fusion(regions, schedules, planning());
  for (const auto& [region, candidate, schedule] : zip(regions, chosen, schedules)) {
    candidate.schedule = schedule;
    reports.push_back(report_on(region, candidate));
  }
}

void Compilation::emit_for_cpu() {
  append_range(tasks, emit_cpu_regions(planned_regions(*this), schedules, planning(), signature, symbol));
}

void Compilation::emit_for_gpu() {
  append_range(reports, report_on_plain_loops(entry(), Form::OnHost));
  planned_regions(*this);
  late_slots = gpu::emit_regions(entry(), schedules, planning(), *signature, *gpu_image);
}

void Compilation::lower_callbacks() {
  tasks.push_back(&wrap_entry(entry(), symbol));
  for (Function* function : std::exchange(tasks, {})) {
    inline_calls(*function);
    lower_loop_marks(*function, machine().architecture != Architecture::Hexagon);
    compiler::lower_callbacks(*function);
  }
}

void Compilation::widen_appends() {
  for (Function* function : to_vector(make_pointer_range(*module))) {
    if (function->isDeclaration()) continue;
    for (const WidenedLoop& loop : compiler::widen_appends(*function, planning()))
      change_plain_loops(reports, loop.location, [&](Schedule& schedule) { schedule.lanes = loop.lanes; });
  }
}

void Compilation::strip_mine_control_loops() {
  const StripLengths strips = strip_mine_loops(entry(), *optimizer);
  for (const LoopReport& loop : report_on_plain_loops(entry(), Form::Plain, strips))
    if (std::ranges::count(reports, loop.location, &LoopReport::location) == 0) reports.push_back(loop);
}

void Compilation::reach_device_memory() {
  inline_calls(entry());
  for (const std::string& location : gpu::reach_device_memory(entry())) {
    erase_if(reports,
             [&](const LoopReport& loop) { return loop.location == location && loop.schedule.form == Form::OnHost; });
    reports.push_back({location, {.form = Form::OnHost, .copies_cells = true}});
  }
}

void Compilation::report_ordered_loops() {
  for (const auto& [location, reason] : ordered_loops(*module))
    reports.push_back({.location = location, .schedule = {Form::Ordered}, .reason = reason});
}

void Compilation::report_fates() { add_fates(reports, fates); }

}  // namespace vcc::compiler
