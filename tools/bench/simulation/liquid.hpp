// The inputs of forces: particles at random places, but never too close together.
#pragma once

#include "scenes.hpp"

namespace simulation {

// K is the number of cells along an edge, J is one more than the number of cells, and N is the number of particles.
Sizes liquid_sizes(int side);

Cells liquid_positions(const Sizes& sizes);
Cells liquid_starts(const Sizes& sizes);

}  // namespace simulation
