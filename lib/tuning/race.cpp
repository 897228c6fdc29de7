#include "tuning/race.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace vcc::tuning {
namespace {

constexpr double slowest_ratio = 100;  // of a contender that may be slow, to the default
constexpr double hopeless_ratio = 2;
// One hiccup can spoil several short runs in a row. So a runner is judged after 2 runs of 10 ms, or 64 of 10 us.
constexpr double least_evidence = 0.04;
constexpr std::size_t most_rounds = 2048;

struct Runner {
  std::size_t contender;
  std::vector<double> samples;
  bool running = true;

  // Noise only ever adds time, so the slower half says little.
  double estimate() const {
    std::vector<double> sorted = samples;
    std::ranges::sort(sorted);
    const auto half = static_cast<std::ptrdiff_t>((sorted.size() + 1) / 2);
    return std::accumulate(sorted.begin(), sorted.begin() + half, 0.0) / static_cast<double>(half);
  }

  // The median over the rounds that both ran. A slow spell of the machine lasts longer than a round, and so cancels.
  double gain_over(const Runner& other) const {
    std::vector<double> ratios;
    for (std::size_t round = 0; round < std::min(samples.size(), other.samples.size()); ++round)
      ratios.push_back(samples[round] > 0 ? other.samples[round] / samples[round] : 1);
    std::ranges::sort(ratios);
    return ratios[(ratios.size() - 1) / 2];
  }

  // How large a difference could still be chance.
  double doubt() const { return 1 / static_cast<double>(samples.size()); }
};

void drop_clear_losers(std::vector<Runner>& runners) {
  double best = runners.front().estimate();
  for (Runner& runner : runners) best = std::min(best, runner.estimate());
  for (Runner& runner : runners) {
    const double fastest = std::ranges::min(runner.samples);
    const auto count = static_cast<double>(runner.samples.size());
    if (count * count * best >= least_evidence && fastest > best * (1.04 + 1.5 * runner.doubt()))
      runner.running = false;
  }
}

std::vector<Runner> qualify(Track& track, const std::vector<bool>& may_be_slow, const Budget& budget,
                            Verdict& verdict) {
  const double usual = track.time(0);
  track.keep_as_reference();
  std::vector<Runner> runners{{0, {usual}}};
  for (std::size_t contender = 1; contender < may_be_slow.size(); ++contender) {
    if (track.elapsed() + usual * (may_be_slow[contender] ? slowest_ratio : 1) > budget.most_seconds) continue;
    try {
      const double seconds = track.time(contender);
      if (!track.agrees_with_reference()) throw Error("its output differs");
      // Even a few more runs of it would use up the others' time.
      if (!may_be_slow[contender] || seconds < hopeless_ratio * usual) runners.push_back({contender, {seconds}});
    } catch (const Error&) {
      verdict.wrong.push_back(contender);
    }
  }
  return runners;
}

}  // namespace

Verdict race(Track& track, const std::vector<bool>& may_be_slow, const Budget& budget) {
  Verdict verdict;
  std::vector<Runner> runners = qualify(track, may_be_slow, budget, verdict);
  double round_seconds = 0;
  for (Runner& runner : runners) round_seconds += runner.estimate();

  double limit = budget.most_seconds;
  for (std::size_t round = 2; round <= most_rounds && std::ranges::count(runners, true, &Runner::running) > 1;
       ++round) {
    const double start = track.elapsed();
    if (start + round_seconds > limit) break;
    // Each round starts with another runner, so that none always follows the same one.
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      Runner& runner = runners[(round + turn) % runners.size()];
      if (runner.running) runner.samples.push_back(track.time(runner.contender));
    }
    round_seconds = track.elapsed() - start;
    if (!std::has_single_bit(round)) continue;
    drop_clear_losers(runners);
    // The first runs are cold, so a few rounds are allowed whatever they suggest.
    if (round >= 4)
      limit = std::clamp(budget.launches * runners.front().estimate(), budget.least_seconds, budget.most_seconds);
  }

  Runner* winner = &runners.front();
  for (Runner& runner : runners)
    if (runner.gain_over(*winner) > 1.02 + 0.5 * runner.doubt() * runner.doubt()) winner = &runner;
  verdict.winner = winner->contender;
  verdict.seconds = runners.front().estimate();
  verdict.gain = std::max(winner->gain_over(runners.front()), 1.0);
  return verdict;
}

}  // namespace vcc::tuning
