#include "cases.hpp"

#include <cmath>

#include "kernels/images.hpp"
#include "kernels/layers.hpp"
#include "kernels/matrix_vector.hpp"
#include "kernels/products.hpp"
#include "kernels/sweeps.hpp"

namespace bench {
namespace {

using namespace nests;

double fraction(std::uint32_t noise) { return noise / 0x1p24; }

// `high` itself is left out.
Filler uniform(double low, double high) {
  return [=](const Sizes&, Index, std::uint32_t noise) { return low + (high - low) * fraction(noise); };
}

Filler whole(double low, double high) {
  return [=](const Sizes&, Index, std::uint32_t noise) { return std::floor(low + (high - low) * fraction(noise)); };
}

Filler steps(double count) { return uniform(count, count); }

// So that elimination needs no pivoting.
double dominant_diagonal(const Sizes& sizes, Index cell, std::uint32_t noise) {
  return fraction(noise) + (cell % (sizes.j + 1) == 0 ? sizes.j : 0);
}

const Filler unit = uniform(0, 1);
const Filler centred = uniform(-0.5, 0.5);
const Filler written;

template <auto Kernel>
Spelling spelling(const char* name, bool has_own_layout = false) {
  return {name, {{}, detail::Prototype<decltype(Kernel)>::template bind<Kernel>}, has_own_layout};
}

template <auto Kernel>
Spelling other_layout(const char* name) {
  return spelling<Kernel>(name, true);
}

constexpr Sizes square(int side) { return {.i = side, .j = side}; }
constexpr Sizes cube(int side) { return {.i = side, .j = side, .k = side}; }

// The input has `margin` more rows and columns than the output.
constexpr Sizes image(int height, int width, int margin) {
  return {.n = height + margin, .i = height, .j = width, .k = width + margin};
}

constexpr Sizes odd{.n = 29, .i = 67, .j = 131, .k = 45};
constexpr Sizes odd_square{.i = 67, .j = 67, .k = 45};

std::vector<Nest> make_nests() {
  const Filler brightness = uniform(0.1, 1);
  const Filler activation = uniform(-2, 2);
  return {
      {{"gemm", {.i = 1000, .j = 1100, .k = 1200}, odd, call<gemm>(unit, unit, unit)}, {spelling<gemm_lit>("lit")}},
      {{"mm2", {.n = 1200, .i = 800, .j = 900, .k = 1100}, odd, call<mm2>(unit, unit, unit, unit)},
       {spelling<mm2_lit>("lit")}},
      {{"syrk", {.i = 1200, .j = 1200, .k = 1000}, odd_square, call<syrk>(unit, unit)},
       {spelling<syrk_nested>("nested"), spelling<syrk_lit>("lit")}},
      {{"trmm", {.i = 1000, .j = 1200, .k = 1000}, {.i = 67, .j = 131, .k = 67}, call<trmm>(unit, unit)},
       {spelling<trmm_lit>("lit")}},
      {{"doitgen",
        {.n = 160, .i = 150, .j = 140, .k = 160},
        {.n = 45, .i = 13, .j = 7, .k = 45},
        call<doitgen>(unit, unit)},
       {spelling<doitgen_lit>("lit")}},
      {{"covariance", {.i = 1200, .j = 1200, .k = 1400}, odd_square, call<covariance>(written, unit)},
       {spelling<covariance_nested>("nested"), spelling<covariance_square>("square")}},
      {{"atax", {.i = 3800, .j = 4000}, odd, call<atax>(written, unit, unit)}},
      {{"bicg", {.i = 3800, .j = 4000}, odd, call<bicg>(written, written, unit, unit, unit)}},
      {{"mvt", square(4000), odd, call<mvt>(unit, unit, unit, unit, unit)}},
      {{"gemver", square(4000), odd, call<gemver>(unit, unit, unit, unit, unit, unit, unit, unit, unit)}},
      {{"jacobi_2d", square(1300), odd, call<jacobi_2d>(unit, unit, steps(40))}},
      {{"fdtd_2d", {.i = 1000, .j = 1200}, odd, call<fdtd_2d>(unit, unit, unit, steps(40))}},
      {{"heat_3d", cube(120), {.i = 9, .j = 13, .k = 45}, call<heat_3d>(unit, unit, steps(30))}},
      {{"adi", square(1000), odd_square, call<adi>(unit, unit, unit, unit, steps(10))}},
      {{"lu", square(1200), odd_square, call<lu>(dominant_diagonal)}},
      {{"floyd_warshall", square(800), odd_square, call<floyd_warshall>(unit)}},

      {{"blur", image(4800, 6400, 2), image(53, 199, 2), call<blur>(written, whole(0, 4096))}, {}, Column::Halide},
      {{"unsharp", image(1536, 2560, 6), image(53, 199, 6), call<unsharp>(written, brightness)}, {}, Column::Halide},
      {{"harris", image(1536, 2560, 4), image(53, 199, 4), call<harris>(written, brightness)}, {}, Column::Halide},

      {{"conv",
        {.n = 64, .i = 56, .j = 56, .k = 64},
        {.n = 19, .i = 11, .j = 37, .k = 5},
        call<conv>(written, unit, centred, unit)},
       {spelling<conv_padded>("padded"), other_layout<conv_nhwc>("nhwc")},
       Column::OnnxRuntime},
      {{"gemm_int8", cube(1024), odd, call<gemm_int8>(written, whole(0, 256), whole(-128, 128))},
       {other_layout<gemm_int8_nt>("nt")},
       Column::OnnxRuntime},
      {{"attention",
        {.n = 12, .i = 1024, .j = 1024, .k = 64},
        {.n = 3, .i = 37, .j = 67, .k = 21},
        call<attention>(written, activation, activation, activation)},
       {},
       Column::OnnxRuntime},
      {{"sgemm 2048", cube(2048), odd, call<sgemm>(centred, centred, written)}, {}, Column::OnnxRuntime},
      {{"sgemm 4096", cube(4096), {.i = 3, .j = 5, .k = 601}, call<sgemm>(centred, centred, written)},
       {},
       Column::OnnxRuntime},
  };
}

}  // namespace

const std::vector<Nest>& all_nests() {
  static const std::vector<Nest> all = make_nests();
  return all;
}

}  // namespace bench
