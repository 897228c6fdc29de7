// Particles that pull on one another.
#include <vcc/vcc.hpp>

#include <cmath>
#include <cstdio>
#include <span>
#include <vector>

struct Vec {
  float x, y, z;

  Vec operator+(Vec other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vec operator-(Vec other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vec operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  float square() const { return x * x + y * y + z * z; }
};

struct Particle {
  Vec position, velocity;
  float mass;
};

struct Settings {
  float step;
  float softening;  // keeps the pull of a close neighbour finite
};

[[device]] void simulate(std::span<Particle> particles, const Settings& settings) {
  for (Particle& p : particles) {
    Vec pull{};
    for (const Particle& other : particles) {
      const Vec apart = other.position - p.position;
      const float square = apart.square() + settings.softening;
      pull = pull + apart * (other.mass / (square * std::sqrt(square)));
    }
    p.velocity = p.velocity + pull * settings.step;
  }
  for (Particle& p : particles) p.position = p.position + p.velocity * settings.step;
}

int main() {
  constexpr int side = 16, count = side * side * side;
  const auto place = [](int index) { return static_cast<float>(2 * (index % side) + 1 - side) / side; };
  std::vector<Particle> particles(count);
  for (int i = 0; i < count; ++i)
    particles[i] = {{place(i), place(i / side), place(i / side / side)}, {}, 1.0F / count};

  for (int round = 1; round <= 3; ++round) {
    for (int step = 0; step < 20; ++step) vcc::launch<simulate>(particles, Settings{0.02F, 0.01F});
    std::printf("after %d steps, the corner is at %.2f\n", 20 * round, particles.back().position.x);
  }
}
