// Tunes and specialises one launch of a plan, and stores the result.
#pragma once

#include <set>
#include <string>

#include "runtime/device/device.hpp"
#include "runtime/device/settings.hpp"
#include "runtime/tune/disagreement.hpp"
#include "warmup/plan.hpp"

namespace vcc::warmup {

struct Options {
  bool dry_run = false;
  bool force = false;
  std::string variant;  // stored in place of the winner, wherever it takes part and agrees with the default
  double timeout = 10;  // seconds, for a launch's tuning and again for its execution
  double search = 1;    // seconds, after which a launch's search for schedules starts no further round
};

struct Outcome {
  std::string winner;  // empty if nothing was stored
  double gain = 1;
  bool cached = false;  // it was there already
  bool executed = false;
  std::vector<std::string> notes;  // what went wrong
  std::optional<detail::Disagreement> disagreement;
  double tuning_seconds = 0;
  double compile_seconds = 0;
  std::size_t searched = 0;  // plans that the search tried
};

class Warmer {
 public:
  Warmer(detail::DeviceListing device, const Options& options);

  // Throws vcc::Error only if the cache cannot be written. What befalls the kernel is in the notes.
  Outcome warm(const Launch& launch);

  // How many of the entries that this has stored or found are gone again, for lack of room.
  std::size_t evicted() const;

  const detail::Settings& settings() const { return settings_; }

 private:
  edf::Image specialise(const Launch& launch, const std::string& level, Outcome& outcome) const;
  tuning::Choice tune(const Launch& launch, const edf::Image& image, const tuning::Key& key, Outcome& outcome) const;
  void search(const Launch& launch, const std::string& level, tuning::Choice& choice, edf::Image& code,
              Outcome& outcome) const;
  void execute(const Launch& launch, Outcome& outcome) const;

  detail::DeviceListing device_;
  Options options_;
  detail::Settings settings_ = detail::Settings::from_environment();
  std::set<std::string> entries_;
};

}  // namespace vcc::warmup
