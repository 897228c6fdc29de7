#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include "support/files.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

constexpr double warm_up_seconds = 0.004;
constexpr double sampling_seconds = 0.012;
constexpr std::size_t least_samples = 3;
constexpr double shortest_sample = 50e-6;  // shorter calls are timed in batches, to hide the clock's own cost
constexpr double long_call = 0.03;         // a cold start is lost in this, so it is its own sample
constexpr double hopeless_ratio = 1.5;     // to the best of a column
constexpr int screening_rounds = 2;
constexpr int most_rounds = 25;

int running_threads() {
  int count = 0;
  for (const auto& task : vcc::fs::directory_iterator("/proc/self/task")) {
    std::string line;
    std::getline(std::ifstream(task.path() / "stat"), line);
    if (line.find(") R ") != std::string::npos) ++count;
  }
  return count;
}

// Every runtime keeps its workers spinning for a while after its last job, on the cores that the next one needs.
void wait_until_others_sleep() {
  const auto start = Clock::now();
  while (running_threads() > 1) {
    if (since(start) > 10) throw vcc::Error("an idle thread keeps running, so the timings would be unfair");
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

double take_turn(const Run& run) {
  wait_until_others_sleep();
  const auto start = Clock::now();
  double calls = 0;
  do {
    run();
    ++calls;
  } while (since(start) < warm_up_seconds);
  const double estimate = since(start) / calls;
  if (estimate > long_call) return estimate;

  const int batch = static_cast<int>(shortest_sample / estimate) + 1;
  const Run run_batch = [&] {
    for (int call = 0; call < batch; ++call) run();
  };
  std::vector<double> samples;
  for (const auto first = Clock::now(); samples.size() < least_samples || since(first) < sampling_seconds;)
    samples.push_back(seconds_of(run_batch) / batch);
  return median(samples);
}

double take_turn_on_fresh_inputs(Problem& problem, const Run& run) {
  wait_until_others_sleep();
  const auto sample = [&] {
    problem.restore_inputs();
    return seconds_of(run);
  };
  if (const double estimate = sample(); estimate > long_call) return estimate;
  std::vector<double> samples;
  for (const auto first = Clock::now(); samples.size() < least_samples || since(first) < sampling_seconds;)
    samples.push_back(sample());
  return median(samples);
}

bool is_hopeless(const Timing& timing, const std::vector<Timing>& all) {
  return !timing.is_default && std::ranges::any_of(all, [&](const Timing& other) {
    return other.column == timing.column && other.seconds * hopeless_ratio < timing.seconds;
  });
}

}  // namespace

std::vector<std::string> check(Problem& problem, const std::vector<Contender>& contenders) {
  std::vector<std::string> faults;
  for (const Contender& contender : contenders) {
    problem.reset_outputs();
    contender.run();
    if (&contender == &contenders.front()) problem.keep_as_reference();
    if (const auto difference = problem.difference())
      faults.push_back(
          vcc::cat(problem.row().name, " by ", title_of(contender.column), " (", contender.name, "): ", *difference));
  }
  return faults;
}

void require_right(Problem& problem, const std::vector<Contender>& contenders) {
  const std::vector<std::string> faults = check(problem, contenders);
  if (!faults.empty()) throw vcc::Error(vcc::cat("WRONG RESULT\n  ", vcc::join(faults, "\n  ")));
}

std::vector<Timing> measure(Problem& problem, const std::vector<Contender>& contenders, const Effort& effort) {
  std::vector<Timing> timings;
  timings.reserve(contenders.size());
  for (const Contender& each : contenders) timings.push_back({each.column, each.name, each.is_default});
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random(std::random_device{}());

  const auto start = Clock::now();
  for (int round = 0; round < effort.least_rounds || (round < most_rounds && since(start) < effort.seconds); ++round) {
    if (round >= screening_rounds && !effort.keep_slow)
      std::erase_if(order, [&](std::size_t place) { return is_hopeless(timings[place], timings); });
    std::ranges::shuffle(order, random);
    problem.reset_outputs();  // or a histogram's bins would overflow in time
    for (const std::size_t place : order) {
      Timing& timing = timings[place];
      if (round > screening_rounds && timing.column == Column::Serial && timing.seconds > long_call) continue;
      const Run& run = contenders[place].run;
      timing.seconds =
          std::fmin(timing.seconds, effort.restore_inputs ? take_turn_on_fresh_inputs(problem, run) : take_turn(run));
    }
  }
  return timings;
}

}  // namespace bench
