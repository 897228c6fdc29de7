#include "report.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace bench {
namespace {

using vcc::cat;
using Json = nlohmann::ordered_json;

Timing fastest(const std::vector<Timing>& timings, const std::function<bool(const Timing&)>& counts) {
  Timing found;
  for (const Timing& timing : timings)
    if (counts(timing) && !(found.seconds <= timing.seconds)) found = timing;
  return found;
}

void print_times(std::ostream& out, const std::string& file, const std::vector<Row>& rows) {
  std::vector<Line> lines{{"", "serial", "OpenMP", "ISPC", "OpenBLAS", "vcc", "tuned", "fast", "fast tuned",
                           "variant (tuned)", "variant (fast tuned)"}};
  for (const Row& row : rows) {
    Line& line = lines.emplace_back(Line{row.name});
    for (const Column column : peer_columns) line.push_back(milliseconds(row.best(column).seconds));
    for (const Form& form : forms) line.push_back(milliseconds(row.of(form).seconds));
    for (const Column build : {Column::Vcc, Column::VccFastMath}) line.push_back(row.best(build).name);
  }
  print_table(out, cat(file, ": milliseconds"), lines, peer_columns.size() + forms.size());
}

void print_ratios(std::ostream& out, const std::string& file, const std::vector<Row>& rows) {
  std::vector<std::function<double(const Row&)>> ratios;
  ratios.reserve(forms.size() + 2);
  for (const Form& form : forms) ratios.emplace_back([form](const Row& row) { return row.over_fastest_peer(form); });
  for (const Form& form : {forms.front(), forms.back()})
    ratios.emplace_back([form](const Row& row) { return row.over_openmp(form); });

  std::vector<Line> lines{
      {"", "vcc", "tuned", "fast", "fast tuned", "vcc/OpenMP", "fast tuned/OpenMP", "fastest peer"}};
  for (const Row& row : rows) {
    Line& line = lines.emplace_back(Line{row.name});
    for (const auto& ratio : ratios) line.push_back(fixed(ratio(row), 2));
    line.push_back(cat(title_of(row.fastest_peer().column), " (", row.fastest_peer().name, ')'));
  }
  Line& mean = lines.emplace_back(Line{"geometric mean"});
  for (const auto& ratio : ratios) mean.push_back(fixed(geometric_mean(rows, ratio), 2));
  print_table(out, cat(file, ": vcc's speed over the fastest peer's, and over OpenMP's"), lines, ratios.size());
}

Json row_to_json(const Row& row) {
  Json json{{"name", row.name}};
  const auto describe = [](const Timing& timing) {
    return std::isnan(timing.seconds) ? Json() : Json{{"name", timing.name}, {"ms", timing.seconds * 1e3}};
  };
  for (const Column column : peer_columns) json["peers"][key_of(column)] = describe(row.best(column));
  for (const Form& form : forms) {
    Json& entry = json["vcc"][form.key] = describe(row.of(form));
    entry["over_fastest_peer"] = row.over_fastest_peer(form);
    entry["over_openmp"] = row.over_openmp(form);
  }
  for (const Timing& timing : row.timings) json["contenders"][key_of(timing.column)].push_back(describe(timing));
  return json;
}

}  // namespace

Timing Row::best(Column column) const {
  return fastest(timings, [&](const Timing& timing) { return timing.column == column; });
}

Timing Row::of(const Form& form) const {
  return fastest(timings, [&](const Timing& timing) {
    return timing.column == form.build && (form.best_variant || timing.is_default);
  });
}

Timing Row::fastest_peer() const {
  return fastest(timings, [](const Timing& timing) { return is_peer(timing.column); });
}

double geometric_mean(const std::vector<Row>& rows, const std::function<double(const Row&)>& value) {
  double sum = 0;
  for (const Row& row : rows) sum += std::log(value(row));
  return std::exp(sum / static_cast<double>(rows.size()));
}

std::string milliseconds(double seconds) {
  const double value = seconds * 1e3;
  return fixed(value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : value >= 0.1 ? 3 : 4);
}

void show_progress(const std::string& name) {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\33[K" << name << std::flush;
}

void print_contenders(std::ostream& out, const Row& row) {
  std::vector<Line> lines;
  lines.reserve(row.timings.size());
  for (const Timing& timing : row.timings)
    lines.push_back({title_of(timing.column), milliseconds(timing.seconds),
                     fixed(timing.seconds / row.best(timing.column).seconds, 2) + "x",
                     timing.name + (timing.is_default ? " (default)" : "")});
  print_table(out, cat(row.name, ": milliseconds, and time over the best of the kind"), lines, 2);
}

void print_tables(std::ostream& out, const Report& report, bool every_contender) {
  out << report.processor << ", " << report.level << ", " << vcc::counted(report.threads, "thread") << '\n';
  if (!report.peers.empty()) {
    for (const Column column : peer_columns)
      out << title_of(column) << ": " << (report.peers.contains(column) ? report.peers.at(column) : "absent") << '\n';
  }
  out << "vcc: default arithmetic and variant; tuned: the best variant; fast: built with --fast-math\n";

  for (const auto& [group, rows] : report.rows) {
    if (every_contender)
      for (const Row& row : rows) print_contenders(out, row);
    const std::string file = group == Group::Speed ? "kernels.hpp" : package_of(group) + "_kernels.hpp";
    print_times(out, file, rows);
    if (!report.peers.empty()) print_ratios(out, file, rows);
  }

  for (const auto& [title, rows] : report.figures) print_table(out, title, rows, rows.front().size());
  if (report.small_launch.timings.empty()) return;
  print_table(out, "Launches and the machine",
              {{"launch and get(), 64 elements", fixed(report.small_launch.of(forms.front()).seconds * 1e6, 2), "us"},
               {"OpenMP region, 64 elements", fixed(report.small_launch.best(Column::OpenMp).seconds * 1e6, 2), "us"},
               {"a kernel's first launch, median", milliseconds(report.first_launch_median), "ms"},
               {"a kernel's first launch, slowest", milliseconds(report.first_launch_slowest), "ms"},
               {"memory, read", fixed(report.read_bandwidth / 1e9, 1), "GB/s"},
               {"memory, copy (read + written)", fixed(report.copy_bandwidth / 1e9, 1), "GB/s"},
               {"peak float arithmetic", fixed(report.peak_flops / 1e9, 0), "GFLOP/s"}},
              1);
}

std::string to_json(const Report& report) {
  Json json{{"processor", report.processor}, {"level", report.level}, {"threads", report.threads}};
  for (const Column column : peer_columns)
    json["peers"][key_of(column)] = report.peers.contains(column) ? Json(report.peers.at(column)) : Json();
  for (const auto& [group, rows] : report.rows) {
    Json& table = json[package_of(group)];
    for (const Row& row : rows) table["kernels"].push_back(row_to_json(row));
    for (const Form& form : forms)
      table["geometric_mean"][form.key] = {
          {"over_fastest_peer", geometric_mean(rows, [&](const Row& row) { return row.over_fastest_peer(form); })},
          {"over_openmp", geometric_mean(rows, [&](const Row& row) { return row.over_openmp(form); })}};
  }
  for (const auto& [title, rows] : report.figures) json["figures"].push_back({{"title", title}, {"rows", rows}});
  json["small_launch_us"] = {{"vcc", report.small_launch.of(forms.front()).seconds * 1e6},
                             {"openmp", report.small_launch.best(Column::OpenMp).seconds * 1e6}};
  json["first_launch_ms"] = {{"median", report.first_launch_median * 1e3},
                             {"slowest", report.first_launch_slowest * 1e3}};
  json["read_gb_per_s"] = report.read_bandwidth / 1e9;
  json["copy_gb_per_s"] = report.copy_bandwidth / 1e9;
  json["peak_gflop_per_s"] = report.peak_flops / 1e9;
  return json.dump(2);
}

}  // namespace bench
