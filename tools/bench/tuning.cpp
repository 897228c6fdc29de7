#include "tuning.hpp"

#include <cstdio>
#include <cstdlib>

#include "edf/metadata.hpp"
#include "report.hpp"
#include "support/text.hpp"
#include "tuning/cache.hpp"

namespace bench {
namespace {

using vcc::cat;
using vcc::edf::Json;

constexpr Column build = Column::Vcc;

// An empty cache, for the contexts that open during its life.
class Scratch {
 public:
  Scratch() { setenv("VCC_CACHE_DIR", (folder_.path() / "cache").c_str(), 1); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { use_no_cache(); }

  void record(const Problem& problem) const {
    setenv("VCC_RECORD", workload().c_str(), 1);
    as_a_program(problem).run();
    unsetenv("VCC_RECORD");
  }

  // The one launch of the report.
  Json warm_up() const {
    const std::string report = folder_.path() / "report.json";
    const std::string command =
        cat(vcc::shell_quoted(BENCH_VCC), " warmup --dry-run --json ", vcc::shell_quoted(kernel_folder(build)),
            " --workload ", vcc::shell_quoted(workload()), " >", vcc::shell_quoted(report));
    // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted
    if (std::system(command.c_str()) != 0) throw vcc::Error("this failed: " + command);
    return Json::parse(vcc::read_file(report).value()).at("launches").at(0);
  }

  static Contender as_a_program(const Problem& problem) {
    return vcc_contenders(problem, Group::Speed, build, Variants::Default).front();
  }

 private:
  std::string workload() const { return folder_.path() / "launches.jsonl"; }

  vcc::TemporaryFolder folder_;
};

double dry_seconds(const Run& run) {
  const vcc::DryRun dry;
  return seconds_of(run);
}

// Its context keeps what it found in the cache at this first launch.
Contender warmed(const Problem& problem) {
  Contender contender = Scratch::as_a_program(problem);
  contender.name = "warmed";
  contender.run();
  return contender;
}

std::vector<std::string> tune(const Case& row) {
  Problem problem(row, row.sizes);
  std::vector<Contender> all = vcc_contenders(problem, Group::Speed, build, Variants::All);
  std::vector<std::string> cells{row.name};
  std::string chosen;
  {
    const Scratch scratch;
    cells.push_back(fixed(dry_seconds(Scratch::as_a_program(problem).run), 2));
    chosen = vcc::tuning::Cache().read_all().choices.at(0).variant;
  }
  const Scratch scratch;
  scratch.record(problem);
  Json first;
  const double seconds = seconds_of([&] { first = scratch.warm_up(); });
  const bool is_special = std::ranges::count(all, first.at("winner").get<std::string>(), &Contender::name) == 0;
  if (is_special) all.push_back(warmed(problem));

  const std::vector<Timing> timings = measure(problem, all, {.least_rounds = 5, .seconds = 2.5});
  const double best =
      std::ranges::min(std::span(timings).first(timings.size() - (is_special ? 1 : 0)), {}, &Timing::seconds).seconds;
  const auto over_best = [&](const std::string& name) {
    return fixed(std::ranges::find(timings, name, &Timing::name)->seconds / best, 2);
  };
  cells.insert(cells.end(), {chosen, over_best(chosen), fixed(seconds, 2), first.at("winner"),
                             over_best(is_special ? "warmed" : first.at("winner")),
                             scratch.warm_up().at("cached") ? "none" : "SOME"});
  return cells;
}

std::vector<std::string> specialise(const std::string& name, const Sizes& sizes) {
  Problem problem(*std::ranges::find(cases(Group::Speed), name, &Case::kernel), sizes);
  const Contender cold = warmed(problem);
  const Scratch scratch;
  scratch.record(problem);
  const Json report = scratch.warm_up();
  const std::vector<Timing> timings = measure(problem, {cold, warmed(problem)}, {.least_rounds = 5, .seconds = 0.3});
  return {name,
          report.at("shape"),
          fixed(1e6 * timings[0].seconds, 2),
          fixed(1e6 * timings[1].seconds, 2),
          report.at("winner"),
          fixed(timings[0].seconds / timings[1].seconds, 2)};
}

std::vector<std::string> dry_loop(const Case& row) {
  const Problem problem(row, row.sizes);
  const Scratch scratch;
  const Run loop = [program = Scratch::as_a_program(problem)] {
    for (int i = 0; i < 1000; ++i) program.run();
  };
  const double cold = dry_seconds(loop);
  const double cached = dry_seconds(loop);
  const double real = seconds_of(loop);
  return {row.name, fixed(real, 2), fixed(cold, 3), fixed(cold / real, 3), fixed(cached, 4)};
}

}  // namespace

std::vector<Figures> measure_tuning() {
  Figures tuning{
      "Tuning one key. A time over the best is that of the fastest of all the artifact's variants, timed afresh.",
      {{"kernel", "dry run, s", "choice", "over best", "vcc warmup, s", "choice", "over best", "work a second time"}}};
  for (const Case& row : cases(Group::Speed)) tuning.rows.push_back(tune(row));

  Figures special{"Small and awkward shapes: a whole launch with get(), in microseconds.",
                  {{"kernel", "shape", "default", "warmed", "winner", "gain"}}};
  const std::vector<std::pair<std::string, Sizes>> shapes{
      {"matmul", {.i = 7, .j = 13, .k = 9}}, {"matmul", {.i = 1000, .j = 3, .k = 3}}, {"gemv", {.i = 500, .k = 5}},
      {"softmax", {.i = 300, .j = 10}},      {"heat_step", {.i = 9, .j = 9, .k = 9}}, {"box_blur", {.i = 28, .j = 28}}};
  for (const auto& [name, sizes] : shapes) special.rows.push_back(specialise(name, sizes));

  Figures dry{"A loop of 1,000 launches, in seconds.",
              {{"kernel", "real", "dry, with its tuning", "share", "dry, cached"}}};
  for (const char* name : {"triad", "softmax"})
    dry.rows.push_back(dry_loop(*std::ranges::find(cases(Group::Speed), name, &Case::kernel)));
  return {tuning, special, dry};
}

}  // namespace bench
