// Checks and times loop nests beside OpenMP, OpenBLAS, Halide and onnxruntime.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "cases.hpp"
#include "python_peers.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"
#include "tables.hpp"

namespace bench {
namespace {

using vcc::cat;

struct Options {
  std::vector<std::string> filters;
  std::string python = "python3";
  unsigned threads = vcc::usable_cores();
  bool variants = false;
  bool quick = false;
  bool vcc_only = false;
  bool check = false;
};

// A kernel's whole name picks that kernel alone, so that "gemm" leaves out sgemm.
bool matches(const std::string& filter, const Nest& nest) {
  const auto is_named = [&](const Nest& each) { return each.row.kernel() == filter; };
  return std::ranges::any_of(all_nests(), is_named) ? is_named(nest) : nest.row.name.find(filter) != std::string::npos;
}

std::string check_filter(const std::string& filter) {
  std::vector<std::string> known;
  for (const Nest& nest : all_nests()) {
    if (matches(filter, nest)) return "";
    known.push_back(nest.row.name);
  }
  return cat('\'', filter, "' is part of none of: ", vcc::join(known, ", "));
}

std::vector<Nest> selected(const Options& options) {
  std::vector<Nest> found = all_nests();
  if (options.filters.empty()) return found;
  std::erase_if(found, [&](const Nest& nest) {
    return std::ranges::none_of(options.filters, [&](const std::string& filter) { return matches(filter, nest); });
  });
  return found;
}

// The source as plain C++ serves where no peer does, unless that would take minutes and a module offers a stand-in.
Contender reference_without_peer(const Peers& peers, const Problem& problem) {
  const std::vector<Contender> offered = peers.offering(problem.row().kernel() + " reference", problem);
  return offered.empty() ? original_body(problem) : offered.front();
}

// The scalar and the general variant would take minutes on the large products, so they run only at the odd sizes.
std::vector<Contender> variants_of(const Problem& problem, const Options& options) {
  if (options.check) return vcc_contenders(problem, Group::Nests, Column::VccFastMath, Variants::All);
  std::vector<Contender> found = vcc_contenders(problem, Group::Nests, Column::VccFastMath, Variants::Tuned);
  std::erase_if(found, [](const Contender& each) { return !each.is_default && each.name == "scalar"; });
  return found;
}

// The peers, and then vcc's variants and spellings. All have given the right result, which `problem` keeps.
std::vector<Contender> checked_contenders(const Nest& nest, Problem& problem, const Peers& peers,
                                          const Options& options) {
  std::vector<Contender> all = peers.contenders(problem);
  const bool has_peer = !all.empty();
  if (!has_peer) all.push_back(reference_without_peer(peers, problem));
  if (options.vcc_only) all = {all.back()};
  std::ranges::move(variants_of(problem, options), std::back_inserter(all));

  std::vector<Contender> other_layouts;
  for (const Spelling& spelling : nest.spellings) {
    const Contender compiled = on_device("native", problem, spelling.call, Column::Spelling, spelling.name);
    if (spelling.has_own_layout)
      require_right(problem, {on_device("cpu", problem, spelling.call, Column::Spelling, "original body"), compiled});
    (spelling.has_own_layout ? other_layouts : all).push_back(compiled);
  }
  require_right(problem, all);

  if (!has_peer || options.vcc_only) all.erase(all.begin());
  std::ranges::move(other_layouts, std::back_inserter(all));
  return all;
}

void check_odd_sizes(const Peers& peers, const Options& options) {
  std::size_t count = 0;
  for (const Nest& nest : selected(options)) {
    Problem problem(nest.row, nest.row.odd_sizes);
    count += checked_contenders(nest, problem, peers, options).size();
    model_threads(problem);
  }
  std::cout << vcc::counted(count, "result") << " right\n";
}

void print_heading(const Options& options, std::map<Column, std::string> versions) {
  std::cout << vcc::processor_model() << ", " << cpu_level() << ", " << vcc::counted(options.threads, "thread") << '\n';
  if (!options.vcc_only)
    for (const Column column : nest_peer_columns)
      std::cout << title_of(column) << ": " << (versions.contains(column) ? versions.at(column) : "absent") << '\n';
  std::cout << "vcc: the default variant, built with --fast-math; tuned: the best variant\n" << std::flush;
}

void measure_all(const Peers& peers, const Options& options) {
  const PythonPeers python(options.python, options.threads);
  std::map<Column, std::string> versions = peers.versions();
  versions.insert(python.versions().begin(), python.versions().end());
  print_heading(options, versions);

  const Effort effort{.least_rounds = options.quick ? 1 : 3,
                      .seconds = options.quick ? 0 : 1.5,
                      .keep_slow = options.variants,
                      .restore_inputs = true};
  std::vector<NestResult> results;
  for (const Nest& nest : selected(options)) {
    show_progress(nest.row.name);
    Problem problem(nest.row, nest.row.sizes);
    Row row{nest.row.name, measure(problem, checked_contenders(nest, problem, peers, options), effort)};
    if (nest.python_peer && !options.vcc_only)
      std::ranges::move(python.measure(*nest.python_peer, problem), std::back_inserter(row.timings));
    results.push_back({row, model_threads(problem)});
  }
  show_progress("");
  if (options.variants)
    for (const NestResult& result : results) print_contenders(std::cout, result.row);
  print_nest_tables(std::cout, results);
}

void run(const Options& options) {
  prepare_environment(options.threads);
  const Peers peers(/*serial_only=*/false);
  if (options.check) {
    check_odd_sizes(peers, options);
  } else {
    measure_all(peers, options);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Options options;
  CLI::App app("Checks and times loop nests beside OpenMP, OpenBLAS, Halide and onnxruntime.", "bench_nests");
  app.footer("Example: bench_nests syrk conv --python venv/bin/python");
  app.add_option("filters", options.filters, "Kernels, or parts of their names")->check(bench::check_filter);
  app.add_option("--python", options.python, "An interpreter that has halide, onnxruntime and onnx (default: python3)");
  app.add_option("--threads", options.threads, "Threads for every contender (default: all the cores)")
      ->envname("VCC_THREADS")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--variants", options.variants, "Print the time of every timed variant and of every peer's build");
  app.add_flag("--quick", options.quick, "Time one round only");
  app.add_flag("--vcc-only", options.vcc_only, "Time no peer");
  app.add_flag("--check", options.check, "Only check results, at small odd sizes and without Python");
  try {
    app.parse(argc, argv);
    bench::run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "bench_nests: error: " << error.what() << '\n';
    return 1;
  }
}
