// What a run found, and its three forms: tables, JSON and a chart.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "figures.hpp"
#include "measure.hpp"
#include "table.hpp"

namespace bench {

// One of the four ways in which vcc is reported.
struct Form {
  Column build;
  bool best_variant;
  const char* key;
};

inline constexpr std::array<Form, 4> forms{{{Column::Vcc, false, "default"},
                                            {Column::Vcc, true, "best_variant"},
                                            {Column::VccFastMath, false, "fast_math"},
                                            {Column::VccFastMath, true, "fast_math_best_variant"}}};

// A timing that was not taken has `absent` seconds, which carry through to every ratio made from it.
struct Row {
  std::string name;
  std::vector<Timing> timings;

  Timing best(Column column) const;
  Timing of(const Form& form) const;
  Timing fastest_peer() const;

  double over_fastest_peer(const Form& form) const { return fastest_peer().seconds / of(form).seconds; }
  double over_openmp(const Form& form) const { return best(Column::OpenMp).seconds / of(form).seconds; }
};

double geometric_mean(const std::vector<Row>& rows, const std::function<double(const Row&)>& value);

struct Report {
  std::string processor;
  std::string level;
  unsigned threads = 0;
  std::map<Column, std::string> peers;
  std::map<Group, std::vector<Row>> rows;
  std::vector<Figures> figures;
  Row small_launch;
  double first_launch_median = absent;  // seconds
  double first_launch_slowest = absent;
  double read_bandwidth = absent;  // bytes a second
  double copy_bandwidth = absent;
  double peak_flops = absent;
};

std::string milliseconds(double seconds);

// On a terminal only. An empty name clears the line.
void show_progress(const std::string& name);

void print_contenders(std::ostream& out, const Row& row);
void print_tables(std::ostream& out, const Report& report, bool every_contender);
std::string to_json(const Report& report);
std::string to_svg(const Report& report);

}  // namespace bench
