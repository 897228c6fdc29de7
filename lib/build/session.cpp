#include "build/session.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Process.h>

#include <cstdio>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::build {

Session::Session(const Options& options, const RunSettings& settings, Store& store, std::string compiler)
    : options(options), settings_(settings), store_(store), compiler_(std::move(compiler)) {}

void Session::show_progress(const std::string& text) const {
  if (!settings_.show_progress) return;
  // A line that wrapped could not be overwritten.
  const unsigned columns = llvm::sys::Process::StandardErrColumns();
  std::fprintf(stderr, "\r%.*s\033[K", columns > 0 ? static_cast<int>(columns) - 1 : 79, text.c_str());
}

std::vector<Result> Session::perform(const std::vector<Task>& tasks) {
  if (!tasks.empty()) store_.open();
  const auto name_of = [&](const Task& task) { return hash_text(compiler_ + task.key); };
  std::vector<Result> results(tasks.size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    std::optional<std::string> record = store_.load(name_of(tasks[i]));
    if (record && (!tasks[i].holds || tasks[i].holds(*record))) {
      results[i].text = std::move(*record);
    } else {
      missing.push_back(i);
    }
  }
  if (missing.empty()) return results;

  std::size_t finished = 0;
  const auto show_next = [&] {
    const std::size_t latest = std::min(finished + settings_.limits.processes, missing.size()) - 1;
    show_progress(cat('[', finished, '/', missing.size(), "] ", tasks[missing[latest]].label));
  };
  const llvm::scope_exit clear_line([&] { show_progress(""); });
  show_next();
  std::vector<double> spent_alone(missing.size());
  run_in_workers(
      settings_.limits, missing.size(), [&](std::size_t piece) { return tasks[missing[piece]].work(); },
      [&](std::size_t piece) -> double& {
        double* shared = tasks[missing[piece]].spent;
        return shared != nullptr ? *shared : spent_alone[piece];
      },
      [&](std::size_t piece, Reply reply) {
        const Task& task = tasks[missing[piece]];
        had_failure_ |= reply.failed;
        if (!reply.failed) store_.save(name_of(task), reply.text);
        if (!reply.failed && task.holds && !task.holds(reply.text)) inputs.note_change();
        results[missing[piece]] = {std::move(reply), true};
        ++finished;
        show_next();
      });
  return results;
}

}  // namespace vcc::build
