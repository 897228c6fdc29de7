// The sentence that `vcc inspect` prints for a loop. It is for people: programs read the schedule.
#pragma once

#include <string>

#include "edf/artifact.hpp"

namespace vcc::compiler {

std::string describe(const edf::LoopNote& note);

}  // namespace vcc::compiler
