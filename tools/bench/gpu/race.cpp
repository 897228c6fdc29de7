#include "race.hpp"

#include <iostream>

#include "../stopwatch.hpp"
#include "support/text.hpp"
#include "workloads.hpp"

namespace bench::gpu {
namespace {

constexpr int rounds = 8;
constexpr double turn_seconds = 0.01;
constexpr double most_seconds = 0.4;  // for one contender, after which it takes no more turns

struct Runner {
  const Contender* contender;
  std::vector<double> samples = {};
  double spent = 0;
  bool failed = false;

  void take_turn() {
    // Not timed: it uploads the arguments in the first turn, and takes the cache from another contender in the rest.
    contender->run();
    const auto start = Clock::now();
    do {
      samples.push_back(seconds_of(contender->run));
    } while (since(start) < turn_seconds);
    spent += since(start);
  }
};

std::string subject_of(const Problem& problem, const Contender& contender) {
  return vcc::cat(title_of(problem), " by ", title_of(contender.kind, contender.name));
}

}  // namespace

bool Faults::attempt(const std::string& subject, const Run& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    ++count_;
    std::cerr << "gpu_bench: error: " << subject << ": " << error.what() << '\n';
    return false;
  }
}

std::string title_of(const Problem& problem) { return vcc::cat(problem.row().name, ' ', size_label(problem.sizes())); }

std::vector<Contender> keep_right(Problem& problem, const std::vector<Contender>& contenders, Faults& faults) {
  std::vector<Contender> right;
  for (const Contender& contender : contenders) {
    faults.attempt(subject_of(problem, contender), [&] {
      problem.reset_outputs();
      contender.run();
      contender.fetch();
      if (right.empty()) {
        problem.keep_as_reference();
      } else if (const auto difference = problem.difference()) {
        throw vcc::Error(vcc::cat("against ", title_of(right[0].kind, right[0].name), ", ", *difference));
      }
      right.push_back(contender);
    });
  }
  return right;
}

std::vector<Timing> race(const Problem& problem, const std::vector<Contender>& contenders, Faults& faults) {
  std::vector<Runner> runners;
  runners.reserve(contenders.size());
  for (const Contender& contender : contenders) runners.push_back({&contender});
  for (int round = 0; round < rounds; ++round)
    for (Runner& runner : runners)
      if (!runner.failed && runner.spent < most_seconds)
        runner.failed = !faults.attempt(subject_of(problem, *runner.contender), [&] { runner.take_turn(); });

  std::vector<Timing> timings;
  for (const Runner& runner : runners)
    if (!runner.failed) timings.push_back({runner.contender->kind, runner.contender->name, median(runner.samples)});
  return timings;
}

}  // namespace bench::gpu
