// How fast tensors move and change their layout, and what a busy queue costs.
#pragma once

#include <vector>

#include "figures.hpp"

namespace bench {

std::vector<Figures> measure_moves();

}  // namespace bench
