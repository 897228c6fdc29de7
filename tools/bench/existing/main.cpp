// Checks and times existing code: plain loops beside Polly and `parallel_for`, and functions beside OpenMP.
#include <dlfcn.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>

#include "../report.hpp"
#include "cases.hpp"
#include "functions.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

using vcc::cat;

struct Options {
  std::vector<std::string> names;
  bool check = false;
};

// The modules stay loaded, since their threads do not end.
std::vector<Contender> peers_for(const Problem& problem) {
  std::vector<Contender> found;
  std::istringstream builds(EXISTING_PEERS);
  for (std::string build; builds >> build;) {
    void* library = dlopen(cat(EXISTING_FOLDER "/", build, ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw vcc::Error(cat("cannot load the peer ", build, ": ", dlerror()));
    const Peer& peer = *reinterpret_cast<decltype(&bench_peer)>(dlsym(library, "bench_peer"))();
    for (const PeerKernel& kernel : std::span(peer.kernels, peer.count))
      if (kernel.kernel == problem.row().name)
        found.push_back({Column::OpenMp, build, false, nullptr,
                         [&problem, run = kernel.run] { run(&problem.sizes(), problem.arguments()); }});
  }
  return found;
}

std::shared_ptr<vcc::Context> context_for(const char* folder) {
  setenv("VCC_KERNEL_DIR", cat(EXISTING_FOLDER "/", folder).c_str(), 1);
  return std::make_shared<vcc::Context>("native");
}

Contender compiled(const Existing& each, const Problem& problem, const char* folder, Column column) {
  const auto context = context_for(folder);
  return {column, folder, true, context, each.bind(*context, problem)};
}

// One ratio of two columns' times.
struct Ratio {
  const char* title;
  Column slower;
  Column faster;
};

// `other` gives the contender of the column Spelling.
void compare(const std::vector<Existing>& cases, const Options& options, const std::string& title,
             const std::array<Ratio, 2>& ratios,
             const std::function<Contender(const Existing&, const Problem&)>& other) {
  std::vector<Line> lines{{"", "vcc, ms", ratios[0].title, ratios[1].title, "fastest peer"}};
  std::vector<Row> rows;
  const auto value = [](const Row& row, const Ratio& ratio) {
    return row.best(ratio.slower).seconds / row.best(ratio.faster).seconds;
  };
  for (const Existing& each : cases) {
    if (!options.names.empty() && std::ranges::count(options.names, each.row.name) == 0) continue;
    show_progress(each.row.name);
    Problem problem(each.row, each.row.sizes);
    std::vector<Contender> all =
        options.check && each.row.call.bind != nullptr ? std::vector<Contender>() : peers_for(problem);
    const Contender second = other(each, problem);
    // Polly has been seen to make a loop parallel that is not.
    std::erase_if(all, [&](const Contender& peer) {
      const bool is_wrong = peer.name.starts_with("polly") && !check(problem, {second, peer}).empty();
      if (is_wrong) std::cout << peer.name << " is left out of " << each.row.name << ", where its result is wrong\n";
      return is_wrong;
    });
    all.insert(all.end(), {second, compiled(each, problem, "kernels", Column::VccFastMath)});
    require_right(problem, all);
    if (options.check) continue;
    const Row& row = rows.emplace_back(
        Row{each.row.name,
            measure(problem, all, {.least_rounds = 3, .seconds = 1.5, .keep_slow = true, .restore_inputs = true})});
    lines.push_back({row.name, milliseconds(row.best(Column::VccFastMath).seconds), fixed(value(row, ratios[0]), 2),
                     fixed(value(row, ratios[1]), 2), row.best(Column::OpenMp).name});
  }
  show_progress("");
  if (rows.empty()) return;
  Line& means = lines.emplace_back(Line{"geometric mean", ""});
  for (const Ratio& ratio : ratios)
    means.push_back(fixed(geometric_mean(rows, [&](const Row& row) { return value(row, ratio); }), 2));
  print_table(std::cout, title, lines, 3);
}

void time_small_launch() {
  constexpr int launches = 100'000;
  setenv("VCC_KERNEL_DIR", EXISTING_FOLDER "/kernels", 1);
  std::vector<float> cells(64, 1);
  double best = HUGE_VAL;
  for (int turn = 0; turn < 20; ++turn)
    best = std::min(best, seconds_of([&] {
                      for (int i = 0; i < launches; ++i) vcc::launch<functions::negate>(cells);
                    }));
  std::cout << "\nA launch on a vector of 64 floats: " << fixed(best / launches * 1e9, 0) << " ns\n";
}

void run(const Options& options) {
  const unsigned threads = vcc::usable_cores();
  prepare_environment(threads);
  std::cout << vcc::processor_model() << ", " << cpu_level() << ", " << vcc::counted(threads, "thread") << '\n';
  compare(polybench_cases(), options, "The speed of PolyBench's plain loops, with --fast-math",
          {{{"over Polly", Column::OpenMp, Column::VccFastMath},
            {"over parallel_for", Column::Spelling, Column::VccFastMath}}},
          [](const Existing& each, const Problem& problem) {
            return on_device("native", problem, each.row.call, Column::Spelling, "parallel_for");
          });
  compare(function_cases(), options, "The speed of functions over the fastest OpenMP build's, with --fast-math",
          {{{"with directives", Column::OpenMp, Column::VccFastMath}, {"without", Column::OpenMp, Column::Spelling}}},
          [](const Existing& each, const Problem& problem) {
            return compiled(each, problem, "no-directives", Column::Spelling);
          });
  if (options.check) {
    std::cout << "all results are right\n";
  } else if (options.names.empty() || std::ranges::count(options.names, "launch") != 0) {
    time_small_launch();
  }
}

std::string check_name(const std::string& name) {
  std::vector<std::string> known{"launch"};
  for (const auto& cases : {polybench_cases(), function_cases()})
    for (const Existing& each : cases) known.push_back(each.row.name);
  return std::ranges::count(known, name) != 0 ? "" : cat('\'', name, "' is none of: ", vcc::join(known, ", "));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Options options;
  CLI::App app("Checks and times existing code beside Polly and OpenMP.", "bench_existing");
  app.footer("Example: bench_existing gemm price launch");
  app.add_option("names", options.names, "Kernels, or `launch`")->check(bench::check_name);
  app.add_flag("--check", options.check, "Only check results");
  try {
    app.parse(argc, argv);
    bench::run(options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "bench_existing: error: " << error.what() << '\n';
    return 1;
  }
}
