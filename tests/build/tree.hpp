// A source tree with a kernel `int answer()`, and what `vcc build` says of it.
#pragma once

#include <algorithm>

#include "edf/metadata.hpp"
#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {

using Names = std::vector<std::string>;

// All that a kernel of scalars needs, and quicker to parse than <vcc/vcc.hpp>.
inline const std::string prelude = "#include <vcc/attribute.hpp>\n#include <vcc/detail/entry.hpp>\n";

inline std::string answer_is(const std::string& expression, const std::string& before = "") {
  return cat(prelude, before, "\n[[device]] int answer() { return ", expression, "; }\n");
}

struct Built {
  int parsed;
  Names compiled;  // sorted
  std::string messages;
};

class Tree : public Project {
 public:
  using Project::Project;

  Built build(const std::string& options = "") const {
    const Outcome outcome = must("vcc build --json " + options);
    const edf::Json report = edf::parse(outcome.out);
    Built built{report.at("parsed"), {}, outcome.err};
    for (const edf::Json& kernel : report.at("kernels"))
      if (kernel.at("compiled")) built.compiled.push_back(kernel.at("name"));
    std::ranges::sort(built.compiled);
    return built;
  }

  // The messages of a build that must fail.
  std::string refusal(const std::string& options = "") const {
    const Outcome outcome = run("vcc build " + options);
    CHECK_MESSAGE(outcome.status == 1, outcome.all());
    return outcome.err;
  }

  // What the compiled kernel returns, or why it cannot run.
  std::string answer(const std::string& folder = "vcc-out") const {
    return must(cat("VCC_FALLBACK=error VCC_KERNEL_DIR=", shell_quoted(folder), ' ', shell_quoted(VCC_PRINT_ANSWER)))
        .out;
  }
};

inline const std::string cmake = shell_quoted(VCC_CMAKE);

}  // namespace vcc::test
