// Variants of one kernel should give the same result. If a race shows otherwise, one of them may be miscompiled, and
// that may be the default. So the user has to hear of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/program/program.hpp"
#include "tuning/race.hpp"

namespace vcc::detail {

struct Disagreement {
  std::string message;
  bool is_error = false;
};

// Nothing if all agreed, or if the kernel's atomics allow them not to.
std::optional<Disagreement> find_disagreement(const Program& program, const Settings& settings,
                                              const std::vector<Code>& contenders, const tuning::Verdict& verdict);

}  // namespace vcc::detail
