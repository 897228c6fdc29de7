#include "scenes.hpp"

#include <numbers>
#include <numeric>
#include <utility>

#include "noise.hpp"
#include "random.hpp"

namespace simulation {

Cells ring_of_spheres(const Sizes& sizes) {
  Cells cells;
  for (int index = 0; index < sizes.n; ++index) {
    const double angle = 2 * std::numbers::pi * index / sizes.n, radius = 0.5 + 0.2 * (index % 3);
    cells.insert(cells.end(), {1.8 * std::cos(angle), radius, 1.8 * std::sin(angle), radius});
  }
  return cells;
}

Cells cloud(const Sizes& sizes) {
  const Cells bytes = shuffled_bytes(sizes);
  const auto permutation = [&](int index) { return static_cast<int>(bytes[index]); };
  const auto coordinate = [&](int index) {
    return 2 * static_cast<float>(index) / static_cast<float>(sizes.k - 1) - 1;
  };
  Cells cells;
  for (int z = 0; z < sizes.k; ++z) {
    for (int y = 0; y < sizes.k; ++y) {
      for (int x = 0; x < sizes.k; ++x) {
        const Vec3 point{coordinate(x), coordinate(y), coordinate(z)};
        const float lumps = gradient_noise(permutation, point * 3) + 0.5f * gradient_noise(permutation, point * 7);
        cells.push_back(25 * std::max(1 - dot(point, point), 0.0f) * std::max(lumps + 0.1f, 0.0f));
      }
    }
  }
  return cells;
}

Cells shuffled_bytes(const Sizes&) {
  Cells cells(256);
  std::iota(cells.begin(), cells.end(), 0);
  Random random(1);
  for (int left = 256; left > 1; --left)
    std::swap(cells[left - 1], cells[static_cast<int>(random.next() * static_cast<float>(left))]);
  return cells;
}

Cells twiddles(const Sizes& sizes) {
  Cells cells{0, 0};  // no pass reads the first entry
  for (int span = 1; span < sizes.j; span *= 2) {
    for (int k = 0; k < span; ++k) {
      const double angle = -std::numbers::pi * k / span;
      cells.insert(cells.end(), {std::cos(angle), std::sin(angle)});
    }
  }
  return cells;
}

}  // namespace simulation
