// The inputs of simulation_kernels.hpp, as the cells of its tensors in order.
#pragma once

#include <vector>

#include "../peers/peer.hpp"

namespace simulation {

using Cells = std::vector<double>;

// N spheres that rest on the ground.
Cells ring_of_spheres(const Sizes& sizes);

// K x K x K densities: lumps with clear air between them and at the faces.
Cells cloud(const Sizes& sizes);

Cells shuffled_bytes(const Sizes& sizes);

// For rows of length J.
Cells twiddles(const Sizes& sizes);

}  // namespace simulation
