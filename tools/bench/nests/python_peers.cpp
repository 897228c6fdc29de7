#include "python_peers.hpp"

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

using vcc::cat;
using vcc::shell_quoted;

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor): every word is quoted
}

// Returns the position of the one output.
std::size_t save_inputs(const Problem& problem, const vcc::fs::path& folder) {
  const std::vector<Operand>& operands = problem.row().call.operands;
  std::size_t output = 0;
  int inputs = 0;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    if (operands[position].is_output) {
      output = position;
    } else {
      const std::string_view cells(static_cast<const char*>(problem.arguments()[position]), problem.bytes(position));
      vcc::save_file(folder / cat("input", inputs++), {cells});
    }
  }
  return output;
}

}  // namespace

PythonPeers::PythonPeers(std::string interpreter, unsigned threads)
    : interpreter_(std::move(interpreter)), threads_(threads) {
  const vcc::TemporaryFolder folder;
  const std::string path = folder.path() / "version";
  for (const Column column : python_columns) {
    if (!succeeds(cat(command(column), " --version >", shell_quoted(path), " 2>/dev/null"))) continue;
    const std::string text = vcc::read_file(path).value();
    versions_[column] = text.substr(0, text.find('\n'));
  }
}

// NumPy's own BLAS gets no threads, since they would spin beside the peer's.
std::string PythonPeers::command(Column column) const {
  return cat("OPENBLAS_NUM_THREADS=1 ", shell_quoted(interpreter_), " -B ",
             shell_quoted(cat(BENCH_SCRIPTS "/", key_of(column), "_peer.py")));
}

std::vector<Timing> PythonPeers::measure(Column column, Problem& problem) const {
  if (!versions_.contains(column)) return {};
  const vcc::TemporaryFolder folder;
  const std::size_t output = save_inputs(problem, folder.path());
  const Sizes& sizes = problem.sizes();
  const std::string line = cat(command(column), ' ', problem.row().kernel(), ' ', shell_quoted(folder.path().string()),
                               " --threads ", threads_, " --sizes ", sizes.n, ' ', sizes.i, ' ', sizes.j, ' ', sizes.k);
  if (!succeeds(line)) throw vcc::Error("this failed: " + line);

  std::vector<Timing> timings;
  for (const auto& form : nlohmann::json::parse(vcc::read_file(folder.path() / "times.json").value())) {
    const std::string name = form.at("name");
    const std::string who = cat(problem.row().name, " by ", title_of(column), " (", name, ')');
    const std::string result = vcc::read_file(folder.path() / form.at("result").get<std::string>()).value();
    if (result.size() != problem.bytes(output))
      throw vcc::Error(cat(who, " gave ", result.size(), " bytes, not ", problem.bytes(output)));
    std::memcpy(problem.arguments()[output], result.data(), result.size());
    if (const auto difference = problem.difference()) throw vcc::Error(cat("WRONG RESULT\n  ", who, ": ", *difference));
    timings.push_back({column, name, false, form.at("seconds")});
  }
  return timings;
}

}  // namespace bench
