// Lennard-Jones forces in a closed cube of `side` cells along each edge. Lengths are in units of the cutoff, which is
// also a cell's width. Particles are sorted by cell: cell c holds those from starts(c) up to starts(c + 1).
#pragma once

#include "vec3.hpp"

namespace simulation {

// The force between two particles, over their distance. The potential is zero at a third of the cutoff.
inline float repulsion(float distance_squared) {
  const float inverse = 1 / distance_squared;
  const float second = inverse * (1.0f / 9);
  const float sixth = second * second * second;
  return 24 * inverse * sixth * (2 * sixth - 1);
}

template <class Positions, class Starts>
Vec3 force_on(const Positions& positions, const Starts& starts, int side, int particle) {
  const Vec3 here = load_vec3(positions, particle);
  const int home_x = static_cast<int>(here.x), home_y = static_cast<int>(here.y), home_z = static_cast<int>(here.z);
  Vec3 force;
  for (int z = home_z - 1; z <= home_z + 1; ++z) {
    for (int y = home_y - 1; y <= home_y + 1; ++y) {
      for (int x = home_x - 1; x <= home_x + 1; ++x) {
        if (x < 0 || x >= side || y < 0 || y >= side || z < 0 || z >= side) continue;
        const int cell = (z * side + y) * side + x;
        for (int other = starts(cell); other < starts(cell + 1); ++other) {
          if (other == particle) continue;
          const Vec3 apart = here - load_vec3(positions, other);
          const float distance_squared = dot(apart, apart);
          if (distance_squared < 1) force += apart * repulsion(distance_squared);
        }
      }
    }
  }
  return force;
}

}  // namespace simulation
