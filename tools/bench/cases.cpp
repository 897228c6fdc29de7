// To add a kernel: write it in more_kernels.hpp, give it a row here, and offer it in peers/serial.cpp and
// peers/openmp.cpp.
#include "case.hpp"
#include "kernels.hpp"
#include "more_kernels.hpp"
#include "simulation/landscape.hpp"
#include "simulation/liquid.hpp"
#include "simulation/scenes.hpp"
#include "simulation_kernels.hpp"

namespace bench {
namespace {

Filler constant(double value) {
  return [=](const Sizes&, Index, std::uint32_t) { return value; };
}

// Multiples of 1/64. Sums of their products are exact in any order, so a check can be strict.
Filler between(double low, double high) {
  const auto steps = static_cast<std::uint32_t>((high - low) * 64) + 1;
  return [=](const Sizes&, Index, std::uint32_t noise) { return low + (noise % steps) / 64.0; };
}

const Filler unit = between(-1, 1);
const Filler bytes = [](const Sizes&, Index, std::uint32_t noise) { return noise % 256; };
const Filler written;

// Rows of 1 to 31 entries when there are 16 on average.
double row_start(const Sizes& sizes, Index row, std::uint32_t noise) {
  const Index average = sizes.n / sizes.i;
  return static_cast<double>(row == sizes.i ? sizes.n : row * average + noise % average);
}

// Within a band, as in a mesh.
double column_near_diagonal(const Sizes& sizes, Index entry, std::uint32_t noise) {
  return static_cast<double>((entry * sizes.k / sizes.n + noise % 2048) % sizes.k);
}

// For an input that is made as a whole. Cells are filled in order, so the first one makes it.
Filler made_by(simulation::Cells (*make)(const Sizes&)) {
  return [make, cells = simulation::Cells()](const Sizes& sizes, Index cell, std::uint32_t) mutable {
    if (cell == 0) cells = make(sizes);
    return cells.at(cell);
  };
}

double cells_along_edge(const Sizes& sizes, Index, std::uint32_t) { return sizes.k; }

std::vector<Case> speed_cases() {
  using namespace speed;
  return {
      {"triad", {.n = 1 << 25}, {.n = 70001}, call<triad>(constant(1.5), unit, unit, written)},
      {"dot", {.n = 1 << 20}, {.n = 70001}, call<dot>(unit, unit)},
      {"mandelbrot", {.i = 1024, .j = 1536}, {.i = 67, .j = 131}, call<mandelbrot>(constant(256), written), 0.01},
      {"black_scholes",
       {.n = 1 << 22},
       {.n = 10007},
       call<black_scholes>(constant(0.02), constant(0.3), between(1, 11), between(1, 11), between(0.5, 2.5), written)},
      {"softmax", {.i = 1024, .j = 2048}, {.i = 37, .j = 211}, call<softmax>(between(-4, 4), written)},
      {"heat_step", {.i = 256, .j = 256, .k = 256}, {.i = 9, .j = 71, .k = 83}, call<heat_step>(unit, written)},
      {"box_blur", {.i = 2160, .j = 3840}, {.i = 53, .j = 199}, call<box_blur>(bytes, written)},
      {"histogram", {.n = 1 << 24, .j = 256}, {.n = 70001, .j = 256}, call<histogram>(bytes, constant(0))},
      {"gemv", {.i = 4096, .k = 4096}, {.i = 131, .k = 277}, call<gemv>(unit, unit, written)},
      {"matmul 1024",
       {.i = 1024, .j = 1024, .k = 1024},
       {.i = 67, .j = 131, .k = 45},
       call<matmul>(unit, unit, written)},
      {"matmul 250x1000x777",
       {.i = 250, .j = 1000, .k = 777},
       {.i = 3, .j = 5, .k = 601},
       call<matmul>(unit, unit, written)},
  };
}

std::vector<Case> more_cases() {
  using namespace more;
  return {
      {"n_body", {.n = 4096}, {.n = 211}, call<n_body>(unit, unit, unit, between(0.5, 2), written, written, written)},
      {"transpose", {.i = 2000, .j = 3000}, {.i = 67, .j = 131}, call<transpose>(unit, written)},
      {"sparse_gemv",
       {.n = 1 << 22, .i = 1 << 18, .j = (1 << 18) + 1, .k = 1 << 18},
       {.n = 5003, .i = 301, .j = 302, .k = 277},
       call<sparse_gemv>(row_start, column_near_diagonal, unit, unit, written)},
      {"layer_norm", {.i = 4096, .j = 768}, {.i = 37, .j = 211}, call<layer_norm>(unit, unit, unit, written)},
      {"convolve", {.i = 1080, .j = 1920}, {.i = 53, .j = 199}, call<convolve>(unit, unit, written)},
      {"matmul_transposed",
       {.i = 512, .j = 512, .k = 512},
       {.i = 37, .j = 67, .k = 131},
       call<matmul_transposed>(unit, unit, written)},
      {"nearest_centre",
       {.n = 1 << 16, .j = 64, .k = 16},
       {.n = 1003, .j = 13, .k = 7},
       call<nearest_centre>(unit, unit, written)},
      {"column_sums", {.i = 4000, .j = 2000}, {.i = 67, .j = 131}, call<column_sums>(unit, written)},
      {"rgb_to_grey", {.n = 2160 * 3840}, {.n = 70001}, call<rgb_to_grey>(bytes, written)},
      {"collatz", {.n = 1 << 18}, {.n = 1003}, call<collatz>(written)},
  };
}

std::vector<Case> simulation_cases() {
  using namespace simulation;
  return {
      {"ambient_occlusion",
       {.n = 6, .i = 600, .j = 600},
       {.n = 5, .i = 53, .j = 71},
       call<ambient_occlusion>(constant(32), made_by(ring_of_spheres), written),
       0.005},
      {"volume",
       {.i = 224, .j = 224, .k = 128},
       {.i = 53, .j = 71, .k = 29},
       call<volume>(made_by(cloud), written),
       0.005},
      {"ray_tree", landscape_sizes(16, 900, 900), landscape_sizes(3, 53, 71),
       call<ray_tree>(made_by(landscape_boxes), made_by(landscape_nodes), made_by(landscape_triangles), written,
                      written),
       0.002},
      {"noise",
       {.i = 1024, .j = 1024},
       {.i = 53, .j = 199},
       call<noise>(constant(6), made_by(shuffled_bytes), written)},
      {"forces", liquid_sizes(24), liquid_sizes(5),
       call<forces>(cells_along_edge, made_by(liquid_positions), made_by(liquid_starts), written), 0.001},
      {"fft", {.i = 1024, .j = 4096}, {.i = 7, .j = 512}, call<fft>(unit, made_by(twiddles), written, written)},
  };
}

}  // namespace

const std::vector<Case>& cases(Group group) {
  static const std::array all{speed_cases(), more_cases(), simulation_cases()};
  return all.at(static_cast<std::size_t>(group));
}

const Probes& probes() {
  using In = vcc::View<const float, vcc::m<speed::N>>;
  using Out = vcc::View<float, vcc::m<speed::N>>;
  static const Probes all{
      .small_launch = {"triad 64", {.n = 64}, {}, cases(Group::Speed).front().call},
      .read_memory = {"read_memory", {.n = 1 << 26}, {}, peers_only<float(In, In)>(constant(1), constant(1))},
      .copy_memory = {"copy_memory", {.n = 1 << 26, .i = 16}, {}, peers_only<void(In, Out)>(constant(1), written)},
      .multiply_add = {"multiply_add", {.i = 256, .j = 4096}, {}, peers_only<float(float)>(constant(0.5))},
  };
  return all;
}

}  // namespace bench
