#include "tables.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace bench {
namespace {

using vcc::cat;

constexpr Form by_default = forms[2];
constexpr Form tuned = forms[3];

void print_times(std::ostream& out, const std::vector<NestResult>& results) {
  std::vector<Line> lines{{""}};
  for (const Column column : nest_peer_columns) lines[0].push_back(title_of(column));
  lines[0].insert(lines[0].end(), {"vcc", "tuned", "variant (tuned)"});
  for (const auto& [row, model] : results) {
    Line& line = lines.emplace_back(Line{row.name});
    for (const Column column : nest_peer_columns) line.push_back(milliseconds(row.best(column).seconds));
    line.insert(line.end(),
                {milliseconds(row.of(by_default).seconds), milliseconds(row.of(tuned).seconds), row.of(tuned).name});
  }
  print_table(out, "Milliseconds", lines, nest_peer_columns.size() + 2);
}

Line summarise_mean(const std::string& title, const std::vector<Row>& rows) {
  Line line{title};
  for (const Form& form : {by_default, tuned})
    line.push_back(fixed(geometric_mean(rows, [&](const Row& row) { return row.over_fastest_peer(form); }), 2));
  line.push_back("of " + vcc::counted(rows.size(), "kernel"));
  return line;
}

Line summarise_worst(const std::vector<Row>& rows) {
  Line line{"worst"};
  std::vector<std::string> names;
  for (const Form& form : {by_default, tuned}) {
    const Row& worst = *std::ranges::min_element(rows, {}, [&](const Row& row) { return row.over_fastest_peer(form); });
    line.push_back(fixed(worst.over_fastest_peer(form), 2));
    names.push_back(worst.name);
  }
  line.push_back(vcc::join(names, ", "));
  return line;
}

// A kernel whose peers are all absent is left out.
void print_ratios(std::ostream& out, const std::vector<NestResult>& results) {
  std::vector<Line> lines{{"", "vcc", "tuned", "fastest peer"}};
  std::vector<Row> rows;
  std::vector<Row> images;
  for (const auto& [row, model] : results) {
    const Timing peer = row.fastest_peer();
    if (std::isnan(peer.seconds)) continue;
    rows.push_back(row);
    if (peer.column == Column::Halide) images.push_back(row);
    lines.push_back({row.name, fixed(row.over_fastest_peer(by_default), 2), fixed(row.over_fastest_peer(tuned), 2),
                     cat(title_of(peer.column), " (", peer.name, ')')});
  }
  if (rows.empty()) return;
  lines.push_back(summarise_mean("geometric mean", rows));
  lines.push_back(summarise_worst(rows));
  if (!images.empty()) lines.push_back(summarise_mean("mean over Halide", images));
  print_table(out, "vcc's speed over the fastest peer's", lines, 2);
}

void print_spellings(std::ostream& out, const std::vector<NestResult>& results) {
  std::vector<Line> lines{{"", "ms", "over the fastest"}};
  for (const auto& [row, model] : results) {
    const double other = row.best(Column::Spelling).seconds;
    if (std::isnan(other)) continue;
    const double fastest = std::min(other, row.of(by_default).seconds);
    const auto add = [&](const std::string& name, double seconds) {
      lines.push_back({name, milliseconds(seconds), fixed(fastest / seconds, 2)});
    };
    add(row.name, row.of(by_default).seconds);
    for (const Timing& timing : row.timings)
      if (timing.column == Column::Spelling) add(cat(row.name, '.', timing.name), timing.seconds);
  }
  if (lines.size() > 1)
    print_table(out, "Each spelling's speed over the fastest one's, in the default variant", lines, 2);
}

void print_model(std::ostream& out, const std::vector<NestResult>& results) {
  std::vector<Line> lines{{"", "one thread, ms", "parallel calls", "tasks", "modelled speed-up"}};
  for (const auto& [row, model] : results)
    lines.push_back({row.name, milliseconds(model.one_thread), cat(model.parallel_calls), cat(model.tasks),
                     fixed(model.one_thread / model.many_threads, 1)});
  print_table(out,
              cat("A model, not a measurement: the speed-up that the times of the tasks allow on ", modelled_threads,
                  " threads"),
              lines, 4);
}

}  // namespace

void print_nest_tables(std::ostream& out, const std::vector<NestResult>& results) {
  print_times(out, results);
  print_ratios(out, results);
  print_spellings(out, results);
  print_model(out, results);
}

}  // namespace bench
