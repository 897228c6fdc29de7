#include "compiler/schedule/report.hpp"

#include "compiler/ir/plain_loops.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// Of one iteration. A lighter loop, or a shorter one, is likely to wait for memory in lanes too.
constexpr double least_heavy_cost = 200;
constexpr unsigned least_heavy_size = 64;  // in instructions

bool has_lanes(const Schedule& schedule) { return schedule.is_in_lanes() || any_of(schedule.inner, has_lanes); }

void report_lanes(const Region& region, const Candidate& chosen, std::vector<LoopReport>& reports) {
  append_range(reports, report_on_plain_loops(region.body(), Form::InLane, chosen.plain_strips));
  for (const Region& inner : all_regions(region.body())) {
    reports.push_back({inner.traits().location, {Form::InLane}});
    append_range(reports, report_on_plain_loops(inner.body(), Form::InLane, chosen.plain_strips));
  }
}

void add_notes(ArrayRef<LoopReport> reports, std::vector<edf::LoopNote>& notes) {
  for (const LoopReport& report : reports) {
    // vcc's own loops have no place in the source.
    if (report.location.empty()) continue;
    notes.push_back({report.location, to_text(report.schedule), report.rank, report.reason, report.remarks, ""});
    add_notes(report.inner, notes);
  }
}

}  // namespace

LoopReport report_on(const Region& region, const Candidate& chosen) {
  const Schedule& schedule = chosen.schedule;
  LoopReport report{region.traits().location, schedule, region.traits().rank, chosen.reason, chosen.remarks};
  if (schedule.is_in_lanes() || schedule.takes_sum_apart()) {
    report_lanes(region, chosen, report.inner);
    return report;
  }
  report.schedule.heavy = schedule.form == Form::Serial && schedule.threads && chosen.cost >= least_heavy_cost &&
                          region.body().getInstructionCount() >= least_heavy_size && !has_lanes(schedule);
  if (schedule.form == Form::Serial)
    report.inner = report_on_plain_loops(region.body(), Form::Plain, chosen.plain_strips);
  for (const auto& [position, inner] : enumerate(Region::in(region.body()))) {
    // A forced schedule comes with no remarks, and a GPU's thread has no choice.
    const Candidate bare{position < schedule.inner.size() ? schedule.inner[position] : Schedule{Form::InThread}};
    report.inner.push_back(report_on(inner, position < chosen.inner.size() ? chosen.inner[position] : bare));
  }
  return report;
}

std::vector<LoopReport> report_on_plain_loops(Function& function, Form form,
                                              const std::map<std::string, std::int64_t>& strips) {
  std::vector<LoopReport> reports;
  for (const std::string& location : plain_loops(function)) {
    reports.push_back({location, {form}});
    if (const auto strip = strips.find(location); strip != strips.end())
      reports.back().schedule.strip.back() = strip->second;
  }
  return reports;
}

void change_plain_loops(std::vector<LoopReport>& reports, StringRef location, function_ref<void(Schedule&)> change) {
  for (LoopReport& report : reports) {
    if (report.schedule.form == Form::Plain && report.location == location) change(report.schedule);
    change_plain_loops(report.inner, location, change);
  }
}

std::vector<edf::LoopNote> to_notes(const std::vector<LoopReport>& reports) {
  const auto comes_before = [](StringRef first, StringRef second) { return first.compare_numeric(second) < 0; };
  std::multimap<StringRef, const LoopReport*, decltype(comes_before)> sorted;
  for (const LoopReport& report : reports) sorted.emplace(report.location, &report);
  std::vector<edf::LoopNote> notes;
  for (const auto& [location, report] : sorted) add_notes(*report, notes);
  return notes;
}

void add_fates(std::vector<LoopReport>& reports, const PlainLoopFates& fates) {
  for (LoopReport& report : reports) {
    const auto guard = fates.parallel.find(report.location);
    const auto reason = fates.in_order.find(report.location);
    const bool is_plain = is_contained({Form::Plain, Form::OnHost, Form::InLane}, report.schedule.form);
    if (is_plain && reason != fates.in_order.end()) {
      report.remarks.push_back("not made parallel, because " + reason->second);
    } else if (guard != fates.parallel.end()) {
      report.remarks.push_back(guard->second.empty() ? "made parallel" : "made parallel, unless " + guard->second);
    }
    add_fates(report.inner, fates);
  }
}

}  // namespace vcc::compiler
