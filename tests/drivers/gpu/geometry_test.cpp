// The choice of a kernel and a grid, at sizes too large to run.
#include "drivers/gpu/geometry.hpp"

#include <bit>

#include "harness/checks.hpp"

namespace vcc::gpu {
namespace {

using edf::GpuBias;
using edf::GpuForm;

const edf::GpuRegion product{{{"large", GpuForm::Tiles, 8, 8, 256, false, true},
                              {"small", GpuForm::Tiles, 2, 2, 256, false, true},
                              {"spread", GpuForm::Threads, 1, 4, 256, false, true},
                              {"looping"}}};

std::string chosen(const edf::GpuRegion& region, std::array<std::uint64_t, 3> counts, GpuBias bias = GpuBias::None) {
  return region.kernels[choose_geometry(region, counts, bias, true).kernel].name;
}

TEST_CASE("a tile is as large as leaves every processor a block") {
  CHECK(chosen(product, {1, 4096, 4096}) == "large");
  CHECK(chosen(product, {1, 300, 300}) == "small");
  CHECK(chosen(product, {1, 300, 300}, GpuBias::Wide) == "large");
  CHECK(chosen(product, {1, 4096, 4096}, GpuBias::OtherForm) == "spread");
  CHECK(chosen(product, {1, 3, 4096}) == "spread");
}

TEST_CASE("a short row gets a thread, a long one a warp, and a very long one a block") {
  edf::GpuRegion rows{{{.name = "teams", .form = GpuForm::Teams, .most_threads = 512}, {"looping"}}};
  const auto team_size = [&](std::int64_t length) {
    rows.inner_count = length;
    const Geometry geometry = choose_geometry(rows, std::array<std::uint64_t, 3>{1, 1, 50'000}, GpuBias::None, true);
    return geometry.kernel == 0 ? geometry.grid.threads[0] : 1;
  };
  CHECK(team_size(3) == 1);
  CHECK(team_size(200) == 32);
  CHECK(team_size(20'000) == 256);
}

void check_grid(const edf::GpuRegion& region, const std::array<std::uint64_t, 3>& counts, GpuBias bias) {
  const auto [position, grid, partials, frame_bytes] = choose_geometry(region, counts, bias, true);
  const edf::GpuKernel& kernel = region.kernels[position];
  const auto& [blocks, threads] = grid;
  REQUIRE(std::has_single_bit(threads[0] * threads[1] * threads[2]));
  REQUIRE(threads[0] * threads[1] * threads[2] <= kernel.most_threads);
  REQUIRE(std::ranges::min(blocks) > 0);
  REQUIRE((std::max(blocks[1], blocks[2]) <= 65535 && threads[2] <= 64));
  REQUIRE(std::uint64_t{blocks[0]} * threads[0] <= std::uint64_t{1} << 31);
  const std::array<std::uint64_t, 3> cells{kernel.columns, kernel.rows, 1};
  for (std::size_t axis = 0; kernel.is_spread && axis < 3; ++axis)
    REQUIRE(cells[axis] * blocks[axis] * threads[axis] >= counts[2 - axis]);
}

TEST_CASE("every grid is within CUDA's limits, and a kernel that does not loop gets a place for each iteration") {
  const edf::GpuRegion tables{{{.name = "tables", .columns = 16, .has_tables = true}}};
  const edf::GpuRegion teams{.kernels = {{.name = "teams", .form = GpuForm::Teams}, {"looping"}}, .inner_count = 99};
  const std::uint64_t sizes[] = {1, 3, 17, 1000, 70'000, 9'000'000, std::uint64_t{1} << 33, INT64_MAX};
  for (const edf::GpuRegion& region : {product, tables, teams})
    for (const GpuBias bias : {GpuBias::None, GpuBias::Narrow, GpuBias::Wide, GpuBias::OtherForm})
      for (const std::uint64_t planes : sizes)
        for (const std::uint64_t rows : sizes)
          for (const std::uint64_t columns : sizes) check_grid(region, {planes, rows, columns}, bias);
}

}  // namespace
}  // namespace vcc::gpu
