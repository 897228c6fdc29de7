// What tuning and `vcc warmup` cost, and what they gain.
#pragma once

#include <string>
#include <vector>

#include "figures.hpp"

namespace bench {

std::vector<Figures> measure_tuning();

}  // namespace bench
