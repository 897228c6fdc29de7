// The race, on a track whose clock is simulated.
#include "tuning/race.hpp"

#include <functional>
#include <random>

#include "harness/checks.hpp"

namespace vcc::tuning {
namespace {

constexpr Budget budget{60, 0.02, 0.8};

class FakeTrack final : public Track {
 public:
  explicit FakeTrack(std::vector<double> seconds) : runs(seconds.size()), seconds_(std::move(seconds)) {}

  double time(std::size_t contender) override {
    if (contender == failing) throw Error("failed");
    ++runs[contender];
    order.push_back(contender);
    const double taken = seconds_[contender] * slowdown();
    clock += taken;
    return taken;
  }
  void keep_as_reference() override { CHECK(order.back() == 0); }
  bool agrees_with_reference() override { return order.back() != wrong; }
  double elapsed() override { return clock; }

  Verdict run() { return race(*this, std::vector<bool>(runs.size()), budget); }

  std::size_t wrong = SIZE_MAX;
  std::size_t failing = SIZE_MAX;
  std::function<double()> slowdown = [] { return 1; };
  std::vector<int> runs;
  std::vector<std::size_t> order;
  double clock = 0;

 private:
  std::vector<double> seconds_;
};

TEST_CASE("the fastest wins, and its gain is over the default") {
  const Verdict verdict = FakeTrack({3e-3, 2e-3, 1.5e-3}).run();
  CHECK(verdict.winner == 2);
  CHECK(verdict.gain == doctest::Approx(2));
}

TEST_CASE("the default keeps its place against one that is hardly faster") {
  CHECK(FakeTrack({1e-3, 0.99e-3}).run().winner == 0);
}

TEST_CASE("one that is wrong or fails never wins, and is not run again") {
  FakeTrack track({3e-3, 1e-6, 1e-6, 2e-3});
  track.wrong = 1;
  track.failing = 2;
  const Verdict verdict = track.run();
  CHECK(verdict.winner == 3);
  CHECK(verdict.wrong == std::vector<std::size_t>{1, 2});
  CHECK(track.runs[1] == 1);
}

TEST_CASE("a failure of the default ends the race") {
  FakeTrack track({1e-3, 1e-3});
  track.failing = 0;
  CHECK_THROWS_AS(track.run(), Error);
}

TEST_CASE("samples are interleaved, so a machine that slows down favours nobody") {
  FakeTrack track({1.1e-3, 1e-3});
  track.slowdown = [&] { return 1 + 20 * track.clock; };
  CHECK(track.run().winner == 1);
  CHECK(track.runs[0] == track.runs[1]);
}

TEST_CASE("a difference of a twentieth is found in the few rounds that a long kernel gets") {
  FakeTrack track({42e-3, 40e-3});
  track.slowdown = [&] { return 1 + 0.3 * static_cast<double>((track.order.size() - 1) / 2 % 3); };
  CHECK(track.run().winner == 1);
}

TEST_CASE("a clear loser is dropped early") {
  FakeTrack track({5e-3, 5.01e-3, 20e-3});
  track.run();
  CHECK(track.runs[2] <= 4);
  CHECK(track.runs[0] >= 16);
}

TEST_CASE("a hiccup over its first runs does not put the default out") {
  FakeTrack track({10e-6, 12e-6});
  track.slowdown = [&] { return track.order.back() == 0 && track.runs[0] <= 6 ? 30 : 1; };
  CHECK(track.run().winner == 0);
}

TEST_CASE("a difference of a tenth is found under heavy noise") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    FakeTrack track({110e-6, 100e-6, 120e-6});
    track.slowdown = [&] { return 1 + std::exponential_distribution(5.0)(random); };
    CHECK(track.run().winner == 1);
  }
}

TEST_CASE("a race keeps to its budget") {
  for (const double seconds : {1e-7, 1e-4, 1e-2, 0.1, 0.3}) {
    FakeTrack track({seconds, seconds, seconds, seconds});
    track.run();
    CHECK(track.clock <= std::clamp(61 * seconds, 0.021, 0.801));
  }
  FakeTrack longer_than_budget({5, 1});
  CHECK(longer_than_budget.run().winner == 0);
  CHECK(longer_than_budget.runs == std::vector{1, 0});
}

TEST_CASE("one that may be slow runs only beside a quick default") {
  FakeTrack quick({1e-5, 1e-6}), slow({0.05, 1e-6});
  CHECK(race(quick, {false, true}, budget).winner == 1);
  CHECK(race(slow, {false, true}, budget).winner == 0);
  CHECK(slow.runs[1] == 0);

  FakeTrack hopeless({2e-4, 2.01e-4, 1e-2});
  race(hopeless, {false, false, true}, budget);
  CHECK(hopeless.runs[2] == 1);
  CHECK(hopeless.runs[1] > 16);
}

}  // namespace
}  // namespace vcc::tuning
