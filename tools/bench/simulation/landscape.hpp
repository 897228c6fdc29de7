// The inputs of ray_tree: bumpy terrain under eight spheres, and a tree over their triangles.
#pragma once

#include "scenes.hpp"

namespace simulation {

// N is the number of triangles, 160 times the square of `detail`. K is the number of nodes.
Sizes landscape_sizes(int detail, int height, int width);

Cells landscape_boxes(const Sizes& sizes);
Cells landscape_nodes(const Sizes& sizes);
Cells landscape_triangles(const Sizes& sizes);

}  // namespace simulation
