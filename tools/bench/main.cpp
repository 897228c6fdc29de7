// Checks and times vcc beside serial C++, OpenMP, ISPC and OpenBLAS.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>

#include "moves.hpp"
#include "report.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"
#include "tuning.hpp"

namespace bench {
namespace {

using vcc::cat;

struct Options {
  std::vector<std::string> filters;
  unsigned threads = vcc::usable_cores();
  bool variants = false;
  bool quick = false;
  bool vcc_only = false;
  bool check = false;
  bool json = false;
  std::string chart;
};

constexpr std::array groups{Group::Speed, Group::More, Group::Simulation};

// A kernel's whole name picks that kernel alone, so that "gemv" leaves out sparse_gemv.
bool matches(const std::string& filter, const Case& row, Group group) {
  const auto is_named = [&](Group each) { return std::ranges::count(cases(each), filter, &Case::kernel) != 0; };
  if (std::ranges::any_of(groups, is_named)) return row.kernel() == filter;
  return filter == package_of(group) || row.name.find(filter) != std::string::npos;
}

std::string check_filter(const std::string& filter) {
  std::vector<std::string> known{"speed", "more", "simulation", "machine", "moves", "tuning"};
  bool found = std::ranges::count(known, filter) != 0;
  for (const Group group : groups) {
    for (const Case& row : cases(group)) {
      found = found || matches(filter, row, group);
      if (known.back() != row.kernel()) known.push_back(row.kernel());
    }
  }
  return found ? "" : cat('\'', filter, "' is part of none of: ", vcc::join(known, ", "));
}

class Session {
 public:
  explicit Session(const Options& options) : options_(options), peers_(options.vcc_only) {}

  // Returns the number of contenders that were right.
  std::size_t check_odd_sizes() {
    std::size_t count = 0;
    for_each_case([&](const Case& row, Group group) {
      Problem problem(row, row.odd_sizes);
      std::vector<Contender> all = contenders(problem, group, Variants::All);
      all.push_back(original_body(problem));
      require_right(problem, all);
      count += all.size();
    });
    return count;
  }

  Report measure_all() {
    Report report;
    report.processor = vcc::processor_model();
    report.level = cpu_level();
    report.threads = options_.threads;
    if (!options_.vcc_only) report.peers = peers_.versions();
    const bool with_machine = options_.filters.empty() || std::ranges::count(options_.filters, "machine") != 0;
    if (with_machine) {
      measure_first_launches(report);
      measure_machine(report);
    }
    for_each_case([&](const Case& row, Group group) {
      const double seconds = options_.vcc_only ? 0.7 : group == Group::Speed ? 3.5 : 1.5;
      report.rows[group].push_back(measure_case(row, group, seconds));
      if (with_machine && group == Group::Speed) measure_arithmetic(report);
    });
    for (const auto& [name, measure_figures] : {std::pair{"moves", &measure_moves}, {"tuning", &measure_tuning}})
      if (std::ranges::count(options_.filters, name) != 0)
        std::ranges::move(measure_figures(), std::back_inserter(report.figures));
    show_progress("");
    return report;
  }

 private:
  void for_each_case(const std::function<void(const Case&, Group)>& visit) const {
    for (const Group group : groups) {
      for (const Case& row : cases(group)) {
        const auto picks = [&](const std::string& filter) { return matches(filter, row, group); };
        if (options_.filters.empty() || std::ranges::any_of(options_.filters, picks)) visit(row, group);
      }
    }
  }

  std::vector<Contender> contenders(const Problem& problem, Group group, Variants wanted) const {
    std::vector<Contender> all = peers_.contenders(problem);
    if (problem.row().call.bind == nullptr) return all;
    if (all.empty() || all.front().column != Column::Serial)
      throw vcc::Error(cat(problem.row().name, " has no serial peer to be checked against"));
    for (const Column build : {Column::Vcc, Column::VccFastMath})
      std::ranges::move(vcc_contenders(problem, group, build, wanted), std::back_inserter(all));
    return all;
  }

  Row measure_case(const Case& row, Group group, double seconds) const {
    show_progress(row.name);
    Problem problem(row, row.sizes);
    std::vector<Contender> all = contenders(problem, group, options_.variants ? Variants::All : Variants::Tuned);
    if (row.call.bind != nullptr) require_right(problem, all);
    if (options_.vcc_only) std::erase_if(all, [](const Contender& each) { return each.column == Column::Serial; });
    const Effort effort{.least_rounds = options_.quick ? 1 : 3,
                        .seconds = options_.quick ? 0 : seconds,
                        .keep_slow = options_.variants};
    return {row.name, measure(problem, all, effort)};
  }

  // A new context finds, validates and loads the artifact. What a second launch takes is the kernel's own work.
  static void measure_first_launches(Report& report) {
    std::vector<double> costs;
    for (const Case& row : cases(Group::Speed)) {
      const Problem problem(row, row.odd_sizes);
      const Contender fresh = vcc_contenders(problem, Group::Speed, Column::Vcc, Variants::Default).front();
      const double first = seconds_of(fresh.run);
      costs.push_back(first - seconds_of(fresh.run));
    }
    report.first_launch_median = median(costs);
    report.first_launch_slowest = std::ranges::max(costs);
  }

  void measure_machine(Report& report) const {
    const Probes& probe = probes();
    report.small_launch = measure_case(probe.small_launch, Group::Speed, 0.5);
    if (!report.peers.contains(Column::OpenMp)) return;
    const auto rate = [&](const Case& row, double amount) {
      return amount / measure_case(row, Group::Speed, 0.5).fastest_peer().seconds;
    };
    const double two_arrays = 2.0 * sizeof(float);
    report.read_bandwidth = rate(probe.read_memory, two_arrays * probe.read_memory.sizes.n);
    report.copy_bandwidth = rate(probe.copy_memory, two_arrays * probe.copy_memory.sizes.n);
    measure_arithmetic(report);
  }

  // The speed of a shared machine drifts, so this is repeated through the run. Otherwise a kernel could beat the peak.
  void measure_arithmetic(Report& report) const {
    const Case& probe = probes().multiply_add;
    const double flops = peer::flops_per_step * probe.sizes.i * probe.sizes.j;
    const double seconds = measure_case(probe, Group::Speed, 0).fastest_peer().seconds;
    report.peak_flops = std::fmax(report.peak_flops, flops / seconds);
  }

  const Options& options_;
  Peers peers_;
};

void run(const Options& options) {
  prepare_environment(options.threads);
  Session session(options);
  if (options.check) {
    std::cout << vcc::counted(session.check_odd_sizes(), "result") << " right\n";
    return;
  }
  const Report report = session.measure_all();
  if (options.json) {
    std::cout << to_json(report) << '\n';
  } else {
    print_tables(std::cout, report, options.variants);
  }
  if (options.chart.empty()) return;
  if (report.rows.empty()) throw vcc::Error("there is nothing to chart, since no kernel was timed");
  vcc::write_file_atomically(vcc::fs::absolute(options.chart), to_svg(report));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Options options;
  CLI::App app("Checks and times vcc beside serial C++, OpenMP, ISPC and OpenBLAS.", "bench");
  app.footer("Example: bench matmul softmax --variants");
  app.add_option("filters", options.filters,
                 "Kernels, or parts of their names; 'speed', 'more' or 'simulation' for a table; "
                 "'machine' for launches and limits; "
                 "'moves' and 'tuning', which run only when named, for copies and for warm-up")
      ->check(bench::check_filter);
  app.add_option("--threads", options.threads, "Threads for every contender (default: all the cores)")
      ->envname("VCC_THREADS")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--variants", options.variants, "Print the time of every variant and of every peer's build");
  app.add_flag("--quick", options.quick, "Time one round only");
  auto* vcc_only = app.add_flag("--vcc-only", options.vcc_only, "Time no peer");
  auto* json = app.add_flag("--json", options.json, "Print JSON instead of tables");
  auto* chart = app.add_option("--chart", options.chart, "Also draw the first table")->type_name("FILE.svg");
  chart->excludes(vcc_only);
  app.add_flag("--check", options.check, "Only check results, at small odd sizes")->excludes(json, chart);
  try {
    app.parse(argc, argv);
    bench::run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "bench: error: " << error.what() << '\n';
    return 1;
  }
}
