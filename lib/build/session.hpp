// One run of a build: what it has read, what earlier runs left, and the means to do the rest.
#pragma once

#include "build/inputs.hpp"
#include "build/options.hpp"
#include "build/store.hpp"

namespace vcc::build {

struct Task {
  std::string key;    // all that decides the result
  std::string label;  // "parsing main.cpp"
  std::function<std::string()> work;
  // For a result that also depends on files, which it lists. It sees each result, old or new.
  std::function<bool(const std::string&)> holds = {};
  // The tasks of one kernel share its time limit. This is the time that they have used.
  double* spent = nullptr;
};

struct Result : Reply {
  bool fresh = false;
};

class Session {
 public:
  // `compiler` identifies this vcc, whose records no other may use.
  Session(const Options& options, const RunSettings& settings, Store& store, std::string compiler);

  // Does the tasks that have no record, and records them.
  std::vector<Result> perform(const std::vector<Task>& tasks);

  // Whether a run with the same inputs would end the same way. After a crash or a timeout it may not.
  bool is_repeatable() const { return !had_failure_ && !inputs.changed_meanwhile(); }

  const Options& options;
  Inputs inputs;

 private:
  void show_progress(const std::string& text) const;

  const RunSettings& settings_;
  Store& store_;
  std::string compiler_;
  bool had_failure_ = false;
};

}  // namespace vcc::build
