#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "../stopwatch.hpp"
#include "../table.hpp"
#include "workloads.hpp"

namespace bench::gpu {
namespace {

Timing fastest(const Result& result, std::initializer_list<Kind> kinds) {
  Timing found{*kinds.begin(), "", absent};
  for (const Timing& timing : result.timings)
    if (std::ranges::count(kinds, timing.kind) != 0 && !(found.seconds <= timing.seconds)) found = timing;
  return found;
}

double seconds(const Result& result, Kind kind) { return fastest(result, {kind}).seconds; }
Timing best_variant(const Result& result) { return fastest(result, {Kind::VccDefault, Kind::VccOther}); }
std::string microseconds(double seconds) { return fixed(seconds * 1e6, 1); }

void print_bandwidth(std::ostream& out, const Result& result) {
  const double copy = seconds(result, Kind::Copy);
  if (std::isnan(copy)) return;
  const double gigabytes = 2e-9 * sizeof(float) * copy_probe().sizes.n;
  std::vector<Line> lines{{"", "GB/s", "% of the copy"}};
  const auto add = [&](const std::string& name, double time) {
    lines.push_back({name, fixed(gigabytes / time, 0), fixed(100 * copy / time, 1)});
  };
  add("device-to-device copy", copy);
  add(result.row->name + ", vcc", seconds(result, Kind::VccDefault));
  add(result.row->name + ", best variant", best_variant(result).seconds);
  add(result.row->name + ", hand-written", seconds(result, Kind::HandWritten));
  print_table(out, "Bandwidth, of bytes read and written", lines, 2);
}

}  // namespace

void print_summary(std::ostream& out, const std::vector<Result>& results) {
  std::vector<Line> lines{
      {"", "size", "vcc", "best", "hand", "cuBLAS", "hand/vcc", "hand/best", "cuBLAS/vcc", "cuBLAS/best", "variant"}};
  for (const Result& result : results) {
    const Timing best = best_variant(result);
    const double vcc = seconds(result, Kind::VccDefault);
    const double hand = seconds(result, Kind::HandWritten), cublas = seconds(result, Kind::Cublas);
    Line& line = lines.emplace_back(Line{result.row->name, size_label(result.row->sizes)});
    for (const double time : {vcc, best.seconds, hand, cublas}) line.push_back(microseconds(time));
    for (const double peer : {hand, cublas})
      for (const double ours : {vcc, best.seconds}) line.push_back(fixed(peer / ours, 2));
    line.push_back(best.name);
  }
  print_table(out, "Microseconds for a launch and the wait for it. Where a ratio is above 1, vcc is faster.", lines,
              lines.front().size() - 2);
  for (const Result& result : results) print_bandwidth(out, result);
}

void print_every_contender(std::ostream& out, const std::vector<Result>& results) {
  std::vector<Line> lines{{"", "size", "time", "contender"}};
  for (const Result& result : results)
    for (const Timing& timing : result.timings)
      lines.push_back({result.row->name, size_label(result.row->sizes), microseconds(timing.seconds),
                       title_of(timing.kind, timing.name)});
  print_table(out, "Microseconds of every contender", lines, 2);
}

}  // namespace bench::gpu
