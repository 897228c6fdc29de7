// Finds the fastest of several ways to do one launch, on a machine that may be noisy.
#pragma once

#include <cstddef>
#include <vector>

namespace vcc::tuning {

// Where the contenders run. Contender 0 is the default.
class Track {
 public:
  virtual ~Track() = default;

  // Runs one on data that makes it do the same work as every other run, and returns its seconds. Throws vcc::Error if
  // it fails.
  virtual double time(std::size_t contender) = 0;

  // These are about the output of the last run.
  virtual void keep_as_reference() = 0;
  virtual bool agrees_with_reference() = 0;

  // Seconds since tuning began, preparation included.
  virtual double elapsed() = 0;
};

// A race lasts as long as this many launches of the default, within these bounds.
struct Budget {
  double launches;
  double least_seconds;
  double most_seconds;
};

struct Verdict {
  std::size_t winner = 0;
  double gain = 1;                 // the default's time over the winner's
  std::vector<std::size_t> wrong;  // those that failed, or whose output was not the default's
  double seconds = 0;              // of the default
};

// `may_be_slow` has a flag for each contender. Those so marked take part only if the default is quick, since a run
// cannot be cut short. A later contender has to beat an earlier one clearly. Throws if the default fails.
Verdict race(Track& track, const std::vector<bool>& may_be_slow, const Budget& budget);

}  // namespace vcc::tuning
