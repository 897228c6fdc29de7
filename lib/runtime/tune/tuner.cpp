#include "runtime/tune/tuner.hpp"

#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <sstream>

#include "runtime/memory/history.hpp"
#include "runtime/tune/disagreement.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// The program is waiting, so this stays under a tenth of a thousand launches.
constexpr tuning::Budget budget{60, 0.01, 0.8};

// A program whose shapes never repeat must not grow.
constexpr std::size_t most_shapes = 4096;

// Choices that could not be written still serve the process's other contexts.
class Unsaved {
 public:
  static Unsaved& instance() {
    static auto& unsaved = *new Unsaved;
    return unsaved;
  }

  void store(const tuning::Cache& cache, const tuning::Choice& choice) {
    try {
      cache.store(choice);
    } catch (const Error& error) {
      const std::string obstacle = cache.obstacle();
      warn_once(obstacle.empty() ? "unwritable " + cache.folder().string() : obstacle,
                cat("tuned choices will last only as long as this process: ", error.what()));
      const std::lock_guard lock(mutex_);
      choices_[cache.folder() / choice.key.file_name()] = choice;
    }
  }

  std::optional<tuning::Choice> find(const tuning::Cache& cache, const tuning::Key& key) {
    const std::lock_guard lock(mutex_);
    const auto kept = choices_.find(cache.folder() / key.file_name());
    return kept != choices_.end() ? kept->second : cache.find(key);
  }

 private:
  ForkSafeMutex mutex_;
  std::map<fs::path, tuning::Choice> choices_;
};

}  // namespace

Tuner::Tuner(DeviceMemory& memory, const Program& program)
    : memory_(memory), program_(program), signature_(program.signature()) {
  if (program.is_checked()) {
    forced_ = {program.module(), 0};
    return;
  }
  const std::string& wanted = memory.settings().variant;
  if (wanted.empty() || program.module() == nullptr) return;
  std::istringstream names(wanted);
  for (std::string name; !forced_ && std::getline(names, name, ',');) forced_ = program.module()->named(name);
  if (forced_) return;
  std::vector<std::string> known;
  for (const Code& code : program.module()->all()) known.push_back(code.variant().name);
  program.kernel().fail(cat("VCC_VARIANT is '", wanted, "', which is not one of: ", join(known, ", ")));
}

Tuner::Plan Tuner::plan(std::span<const Slot> arguments, LaunchMode mode) {
  const Settings& settings = memory_.settings();
  const bool has_cache = runtime_kind() != RuntimeKind::NoStd;
  const bool frozen = has_cache && settings.tune == Tune::Frozen;
  if (program_.module() == nullptr) {
    if (frozen && !program_.problem().empty() && settings.fallback != Fallback::Allow)
      program_.kernel().fail(
          cat("VCC_TUNE=frozen needs a stored choice, and there is no code to choose: ", program_.problem()));
    return {};
  }
  if (forced_ || !has_cache) {
    const Fit fit(signature_, arguments);
    return {forced_ && fit.allows(forced_.variant()) ? forced_ : program_.module()->first_allowed(fit)};
  }

  const std::lock_guard lock(mutex_);
  const ExactShape& shape = shape_of(arguments);
  if (frozen && shape.bucket->status == Status::Missing) read_bucket(*shape.bucket, arguments);
  if (frozen && shape.bucket->status == Status::Missing) refuse_frozen(arguments);
  const bool may_tune = !frozen && (settings.tune == Tune::Online || mode == LaunchMode::Skip);
  return {choose(shape, arguments), may_tune && shape.bucket->status != Status::Settled};
}

void Tuner::refuse_frozen(std::span<const Slot> arguments) const {
  const tuning::Cache& cache = memory_.settings().cache;
  const tuning::Key key = program_.keys().for_bucket(signature_, arguments);
  std::string options;
  for (const edf::FreeAxis& axis : signature_.free_axes)
    options += " --axis " + shell_quoted(cat(axis.name, '=', arguments[axis.slot].bits));
  const std::string obstacle = cache.obstacle();
  program_.kernel().fail(
      cat("VCC_TUNE=frozen, and there is no stored choice for the shape ",
          tuning::describe_shape(signature_, arguments), " on ", key.device, " with ", counted(key.threads, "thread"),
          obstacle.empty() ? " in " + cache.folder().string() : ": " + obstacle, "; run `vcc warmup --dry-run", options,
          "` on the folder of its artifacts, or warm up from a file that VCC_RECORD wrote"));
}

Tuner::ExactShape& Tuner::shape_of(std::span<const Slot> arguments) {
  probe_.clear();
  for (const std::size_t slot : signature_.shape_slots) probe_.push_back(arguments[slot].bits);
  if (const auto known = shapes_.find(probe_); known != shapes_.end()) return known->second;

  std::vector<Index> limits;
  limits.reserve(signature_.free_axes.size());
  for (const edf::FreeAxis& axis : signature_.free_axes) limits.push_back(tuning::bucket_of(arguments[axis.slot].bits));
  const auto [place, is_new] = buckets_.try_emplace(limits);
  Bucket& bucket = place->second;
  if (is_new) read_bucket(bucket, arguments);
  if (shapes_.size() == most_shapes) shapes_.clear();
  return shapes_[probe_] = {&bucket, bucket.status != Status::Missing ? read_exact(arguments) : Code{}};
}

void Tuner::read_bucket(Bucket& bucket, std::span<const Slot> arguments) {
  const auto choice =
      Unsaved::instance().find(memory_.settings().cache, program_.keys().for_bucket(signature_, arguments));
  const Code code = choice ? program_.module()->named(choice->variant) : Code{};
  if (code) bucket = {choice->untimed.empty() ? Status::Settled : Status::Untimed, code};
}

Code Tuner::read_exact(std::span<const Slot> arguments) {
  const tuning::Key key = program_.keys().for_exact_shape(signature_, arguments);
  if (const auto loaded = specialised_.find(key.shape); loaded != specialised_.end()) return {loaded->second.get(), 0};
  const auto choice = memory_.settings().cache.find(key);
  if (!choice || !choice->untimed.empty()) return {};
  if (!choice->specialised) return program_.module()->named(choice->variant);
  try {
    auto module = std::make_unique<Module>(memory_.device(), memory_.settings(), program_.name(), *choice->specialised,
                                           program_.module()->formats());
    return {specialised_.emplace(key.shape, std::move(module)).first->second.get(), 0};
  } catch (const Error& error) {
    warn_once("unloadable " + key.file_name(),
              cat("the cached code of ", program_.name(), " is not used: ", error.what()));
    return {};
  }
}

Code Tuner::choose(const ExactShape& shape, std::span<const Slot> arguments) const {
  const Fit fit(signature_, arguments);
  for (const Code& code : {shape.code, shape.bucket->code})
    if (code && fit.allows(code.variant())) return code;
  return program_.module()->first_allowed(fit);
}

std::string Tuner::why_untimed(const Operands& operands, LaunchMode mode) const {
  // The variants that are left for such a launch are all slower ones, and must not become the choice for others.
  if (program_.module()->first_allowed(Fit(signature_, operands.slots)).position != 0)
    return "its arguments overlap, or have gaps in their rows";
  const auto& tensors = signature_.parameters.tensors;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Buffer& buffer = *operands.buffers[i].get();
    // A launch that executes vouches for its data, unless the last launch to write that was skipped.
    const bool unknown =
        mode == LaunchMode::Skip
            ? buffer.history().is_suspect() || buffer.contents().defined() != Defined::All || skipped_data_is_on_host()
            : buffer.history().skipped_writer() != nullptr;
    if (program_.is_controlled_by(tensors[i], operands.slots) && tensors[i].span(operands.slots) != 0 && unknown)
      return cat("it indexes or loops by the data of ", program_.describe_parameter(tensors[i].parameter),
                 ", which a dry run may have left unwritten");
  }
  return "";
}

void Tuner::time_variants(const Operands& operands, tuning::Choice& choice) const {
  const Fit fit(signature_, operands.slots);
  std::vector<Code> contenders = program_.module()->all();
  std::erase_if(contenders, [&](const Code& code) { return !fit.allows(code.variant()); });
  if (contenders.size() == 1) return;
  tuning::Verdict verdict;
  try {
    verdict = Rehearsal(memory_, program_, operands, contenders).race(budget);
  } catch (const Error& error) {
    choice.untimed = cat("it failed while it was timed: ", error.what());
  }
  choice.variant = contenders[verdict.winner].variant().name;
  choice.gain = verdict.gain;
  if (const auto disagreement = find_disagreement(program_, memory_.settings(), contenders, verdict)) {
    if (disagreement->is_error) throw Error(disagreement->message);
    warn(disagreement->message);
  }
}

Code Tuner::tune(const Operands& operands, LaunchMode mode) {
  const std::string obstacle = why_untimed(operands, mode);
  std::unique_lock lock(mutex_);
  Bucket& bucket = *shape_of(operands.slots).bucket;
  const auto has_work = [&] {
    return bucket.status == Status::Missing || (bucket.status == Status::Untimed && obstacle.empty());
  };
  // Another context or process may have done it by now.
  if (has_work()) read_bucket(bucket, operands.slots);
  if (has_work()) {
    lock.unlock();
    tuning::Choice choice{program_.keys().for_bucket(signature_, operands.slots), program_.name(),
                          Code{program_.module(), 0}.variant().name, 1, obstacle};
    if (obstacle.empty()) time_variants(operands, choice);
    Unsaved::instance().store(memory_.settings().cache, choice);
    lock.lock();
    bucket = {obstacle.empty() ? Status::Settled : Status::Untimed, program_.module()->named(choice.variant)};
  }
  return choose(shape_of(operands.slots), operands.slots);
}

}  // namespace vcc::detail
