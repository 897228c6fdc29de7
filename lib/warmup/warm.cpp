#include "warmup/warm.hpp"

#include <vcc/dry_run.hpp>
#include <vcc/error.hpp>

#include <algorithm>
#include <cstdlib>

#include "build/records.hpp"
#include "compiler/image.hpp"
#include "edf/json.hpp"
#include "runtime/program/finalized.hpp"
#include "runtime/warm_launch.hpp"
#include "support/contain.hpp"
#include "support/hash.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "tuning/workload.hpp"

namespace vcc::warmup {
namespace {

constexpr double compile_timeout = 60;

constexpr std::size_t plans_in_round = 6;

// The time of a shorter launch is largely that of launching, which no schedule changes.
constexpr double least_searched_seconds = 200e-6;

// A kernel may write anywhere in the process that runs it. So that process sends back a name, and the code that is
// stored has never been in its hands. What went wrong goes into `outcome`.
detail::WarmLaunch::Winner race_in_child(const std::function<detail::WarmLaunch::Winner()>& race, double timeout,
                                         Outcome& outcome) {
  const auto report = [&] {
    const auto [variant, gain, wrong, disagreement, seconds] = race();
    return edf::dump({{"variant", variant},
                      {"gain", gain},
                      {"seconds", seconds},
                      {"wrong", wrong},
                      {"disagreement", disagreement ? disagreement->message : ""},
                      {"is_error", disagreement && disagreement->is_error}});
  };
  const edf::Json winner = edf::parse(contained(report, timeout));
  if (const std::string message = winner.at("disagreement"); !message.empty())
    outcome.disagreement = {message, winner.at("is_error")};
  if (const std::vector<std::string> wrong = winner.at("wrong"); !wrong.empty())
    outcome.notes.push_back("left out, since their output was not the default's: " + join(wrong, ", "));
  return {winner.at("variant"), winner.at("gain"), {}, {}, winner.at("seconds")};
}

}  // namespace

Warmer::Warmer(detail::DeviceListing device, const Options& options) : device_(std::move(device)), options_(options) {
  // These are meant for the program, and would keep a launch here from tuning, or have it recorded.
  for (const char* variable : {"VCC_VARIANT", "VCC_RECORD", "VCC_PROFILE"}) unsetenv(variable);
  if (const std::string obstacle = settings_.cache.obstacle(); !obstacle.empty()) throw Error(obstacle);
}

edf::Image Warmer::specialise(const Launch& launch, const std::string& level, Outcome& outcome) const {
  if (edf::best_image(launch.kernel->entry, device_.info.target, device_.levels()) == nullptr) return {};
  const std::vector<edf::Guard> guards = edf::shape_guards(launch.kernel->signature, launch.arguments);
  const Stopwatch stopwatch;
  edf::Image image;
  try {
    const auto compile = [&] { return build::to_bytes(compiler::specialise(launch.kernel->entry, level, guards)); };
    image = build::from_bytes<edf::Image>(contained(compile, compile_timeout));
  } catch (const Error& error) {
    outcome.notes.push_back(cat("the compiler could not specialise it: ", error.what()));
  }
  outcome.compile_seconds = stopwatch.seconds();
  return image;
}

// Each round races some plans near the best so far, and moves to the winner.
void Warmer::search(const Launch& launch, const std::string& level, tuning::Choice& choice, edf::Image& code,
                    Outcome& outcome) const try {
  const edf::Entry& entry = launch.kernel->entry;
  const std::vector<edf::Guard> guards = edf::shape_guards(launch.kernel->signature, launch.arguments);
  std::string centre;
  std::set<std::string> tried;
  for (const Stopwatch stopwatch; stopwatch.seconds() < options_.search && !outcome.disagreement;) {
    const auto compile = [&] {
      return build::to_bytes(compiler::explore(entry, level, guards, centre, tried, plans_in_round));
    };
    const auto round = build::from_bytes<compiler::Exploration>(contained(compile, compile_timeout));
    if (round.plans.size() < 2) return;
    tried.insert(round.plans.begin(), round.plans.end());
    outcome.searched = tried.size();

    const auto race = [&] {
      detail::WarmLaunch warm(device_.name, entry, launch.arguments);
      const DryRun dry;
      return warm.race_searched(round.image);
    };
    const detail::WarmLaunch::Winner winner = race_in_child(race, options_.timeout, outcome);
    const auto variant = std::ranges::find(round.image.variants, winner.variant, &edf::Variant::name);
    if (variant == round.image.variants.end()) continue;
    centre = round.plans[static_cast<std::size_t>(variant - round.image.variants.begin())];
    if (winner.gain <= choice.gain) continue;
    choice.variant = winner.variant;
    choice.gain = winner.gain;
    code = round.image;
  }
} catch (const std::exception& error) {
  outcome.notes.push_back(cat("the search for schedules stopped: ", error.what()));
}

tuning::Choice Warmer::tune(const Launch& launch, const edf::Image& image, const tuning::Key& key,
                            Outcome& outcome) const {
  const edf::Entry& entry = launch.kernel->entry;
  edf::Image specialised = specialise(launch, image.level, outcome);
  const auto race = [&] {
    detail::WarmLaunch warm(device_.name, entry, launch.arguments);
    const DryRun dry;
    const detail::WarmLaunch::Winner winner = warm.race(specialised, options_.variant);
    // This tunes the bucket, and would fail for the same disagreement.
    if (!winner.disagreement || !winner.disagreement->is_error) warm.issue();
    return winner;
  };

  tuning::Choice choice{key, entry.identity.name, image.variants.front().name};
  const Stopwatch stopwatch;
  try {
    const detail::WarmLaunch::Winner winner = race_in_child(race, options_.timeout, outcome);
    choice.variant = winner.variant;
    choice.gain = winner.gain;
    if (image.target == "native" && !specialised.variants.empty() && options_.variant.empty() &&
        winner.seconds >= least_searched_seconds)
      search(launch, image.level, choice, specialised, outcome);
  } catch (const std::exception& error) {
    choice.untimed = cat("on made-up data: ", error.what());
  }
  outcome.tuning_seconds = stopwatch.seconds();

  std::erase_if(specialised.variants, [&](const edf::Variant& variant) { return variant.name != choice.variant; });
  if (specialised.variants.empty()) {
    settings_.cache.remove(tuning::key_of_assembled(specialised, device_.info));
  } else {
    choice.specialised = std::move(specialised);
  }
  return choice;
}

void Warmer::execute(const Launch& launch, Outcome& outcome) const {
  const auto run = [&] {
    detail::WarmLaunch(device_.name, launch.kernel->entry, launch.arguments).issue();
    return std::string();
  };
  try {
    contained(run, options_.timeout);
    outcome.executed = true;
  } catch (const Error& error) {
    outcome.notes.push_back(cat("it failed to execute on made-up data: ", error.what()));
  }
}

Outcome Warmer::warm(const Launch& launch) {
  const auto& [entry, signature] = *launch.kernel;
  Outcome outcome;
  std::optional<edf::Image> image;
  try {
    image = detail::image_for(entry, device_, settings_);
    if (!image) throw Error(cat("it has no code that the device ", device_.name, " can run"));
  } catch (const Error& error) {
    outcome.notes.emplace_back(error.what());
    return outcome;
  }
  const tuning::Cache& cache = settings_.cache;
  const tuning::Keys keys(entry, *image, device_.info);
  const tuning::Key bucket = keys.for_bucket(signature, launch.arguments);
  const tuning::Key exact = keys.for_exact_shape(signature, launch.arguments);
  const bool frozen = settings_.tune == detail::Tune::Frozen;
  for (const tuning::Key& key : {bucket, exact})
    if (!frozen && entries_.insert(key.file_name()).second && options_.force) cache.remove(key);

  const auto nearby = cache.find(bucket);
  auto choice = nearby ? cache.find(exact) : std::nullopt;
  // What failed may work with other scalars, or with more time.
  const std::string attempt =
      hash_text(cat(tuning::to_line(tuning::request_for("", launch.arguments, signature, {})), options_.timeout));
  if (choice && !choice->untimed.empty() && choice->attempt != attempt) choice.reset();
  if (frozen && !choice) choice = nearby;
  outcome.cached = choice.has_value();
  if (!choice && frozen) {
    outcome.notes.emplace_back("VCC_TUNE=frozen, and there is no stored choice");
    return outcome;
  }
  if (!choice) {
    choice = tune(launch, *image, exact, outcome);
    if (outcome.disagreement && outcome.disagreement->is_error) return outcome;
    if (!cache.find(bucket)) cache.store({bucket, choice->kernel, image->variants.front().name, 1, choice->untimed});
    if (!choice->untimed.empty()) choice->attempt = attempt;
    cache.store(*choice);
  }

  outcome.winner = choice->variant;
  outcome.gain = choice->gain;
  if (!choice->untimed.empty()) {
    outcome.notes.push_back("not timed, so it keeps the default: " + choice->untimed);
  } else if (!options_.dry_run) {
    execute(launch, outcome);
  }
  return outcome;
}

std::size_t Warmer::evicted() const {
  std::error_code ignored;
  const auto is_gone = [&](const std::string& name) { return !fs::exists(settings_.cache.folder() / name, ignored); };
  return static_cast<std::size_t>(std::ranges::count_if(entries_, is_gone));
}

}  // namespace vcc::warmup
