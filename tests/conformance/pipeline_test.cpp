// Parallel loops that pass images on in scratch tensors. A compiler may fuse them, and keep only a few rows of each.
#include <algorithm>

#include "nests.hpp"

namespace pipelines {

using Source = View<const int, m<Row, Col>>;
using Target = View<int, m<Row, Col>>;

// An image has more than 512 KiB.
constexpr Index height = 331;
constexpr Index width = 401;

auto image_of(vcc::Context& ctx, Index rows = height) {
  return tensor_of<int, Row, Col>(ctx, small_numbers, rows, width);
}

HbmTensor<int, m<Row, Col>> scratch_like(vcc::Context& ctx, Source image) {
  return ctx.alloc<int, m<Row, Col>>(Row(image.extent(Row)), Col(image.extent(Col)));
}

void for_each_pixel(Source image, auto body) { vcc::parallel_for(image.extent(Row), image.extent(Col), body); }

template <auto Kernel>
void check_pipeline(Index rows, auto... more) {
  check_as_on_cpu([&](vcc::Context& ctx) {
    auto target = image_of(ctx, rows);
    launch<Kernel>(ctx, image_of(ctx, rows), target, more...);
    return cells(target);
  });
}

[[device]] void blur(vcc::Context& ctx, Source source, Target target, Index radius) {
  const Index last_row = source.extent(Row) - 1, last_column = source.extent(Col) - 1;
  auto scratch = scratch_like(ctx, source);
  const Target across = scratch.view();
  for_each_pixel(source,
                 [&](Index r, Index c) { across(r, c) = source(r, c) + 2 * source(r, std::min(c + 1, last_column)); });
  for_each_pixel(source, [&](Index r, Index c) {
    int sum = 0;
    for (Index tap = -radius; tap <= radius; ++tap) sum = 2 * sum + across(std::clamp<Index>(r + tap, 0, last_row), c);
    target(r, c) = sum;
  });
}

TEST_CASE("a pipeline's radius may be known only at run time, and may exceed the image") {
  check_pipeline<blur>(height, 2);
  check_pipeline<blur>(3, 5);
  check_pipeline<blur>(0, 1);
}

TEST_CASE("a pipeline may write over its source, in place or some rows further on") {
  for (const Index shift : {0, 40}) {
    CAPTURE(shift);
    check_as_on_cpu([&](vcc::Context& ctx) {
      auto image = image_of(ctx, height + shift);
      launch<blur>(ctx, image.slice(Row, 0, height), image.slice(Row, shift, height), 1);
      return cells(image);
    });
  }
}

[[device]] void wrap_and_mirror(vcc::Context& ctx, Source source, Target target) {
  const Index rows = source.extent(Row);
  auto first_scratch = scratch_like(ctx, source), second_scratch = scratch_like(ctx, source);
  const Target first = first_scratch.view(), second = second_scratch.view();
  for_each_pixel(source, [&](Index r, Index c) { first(r, c) = 3 * source(r, c) + 1; });
  for_each_pixel(source, [&](Index r, Index c) { second(r, c) = first(r < 2 ? 2 - r : r - 2, c) - 2 * first(r, c); });
  for_each_pixel(source, [&](Index r, Index c) {
    target(r, c) = second((r + rows - 1) % rows, c) + 5 * second((r + 1) % rows, c) + first(r, c);
  });
}

TEST_CASE("a pipeline's borders may be mirrored, or wrap around to the other end") {
  check_pipeline<wrap_and_mirror>(height / 2 + 1);
}

[[device]] void halve_and_double(vcc::Context& ctx, Source source, Target target) {
  const Index rows = source.extent(Row), columns = source.extent(Col), half = (rows + 1) / 2;
  auto fine_scratch = scratch_like(ctx, source);
  auto coarse_scratch = ctx.alloc<int, m<Row, Col>>(Row(half), Col(columns));
  const Target fine = fine_scratch.view(), coarse = coarse_scratch.view();
  for_each_pixel(source, [&](Index r, Index c) { fine(r, c) = source(r, c) * source(r, c); });
  vcc::parallel_for(half, columns, [&](Index r, Index c) {
    coarse(r, c) = fine(2 * r, c) + 3 * fine(std::min(2 * r + 1, rows - 1), c);
  });
  for_each_pixel(source, [&](Index r, Index c) {
    target(r, c) = fine(r, c) - coarse(r / 2, c) + 2 * coarse(std::min((r + 1) / 2, half - 1), c);
  });
}

TEST_CASE("the stages of a pipeline may have different numbers of rows") { check_pipeline<halve_and_double>(231); }

[[device]] void mend_edges(vcc::Context& ctx, Source source, Target target) {
  const Index rows = source.extent(Row), columns = source.extent(Col);
  auto scratch = scratch_like(ctx, source);
  const Target slope = scratch.view();
  vcc::parallel_for(rows - 2, columns, [&](Index r, Index c) { slope(r + 1, c) = source(r + 2, c) - source(r, c); });
  vcc::parallel_for(columns, [&](Index c) { slope(0, c) = slope(rows - 1, c) = 7; });
  for_each_pixel(source, [&](Index r, Index c) {
    if (r % 2 == 1) slope(r, c) *= 3;
  });
  vcc::parallel_for(rows - 1, columns, [&](Index r, Index c) { target(r, c) = slope(r, c) - 2 * slope(r + 1, c); });
}

TEST_CASE("several stages may write parts of one scratch tensor, and update it in place") {
  check_pipeline<mend_edges>(height);
}

[[device]] void warp(vcc::Context& ctx, Source source, Target target, Index limit) {
  const Index rows = source.extent(Row);
  auto scratch = scratch_like(ctx, source);
  const Target bright = scratch.view();
  for_each_pixel(source, [&](Index r, Index c) {
    vcc::require(source(r, c) <= limit, "a pixel is too bright");
    bright(r, c) = source(r, c) + 4;
  });
  vcc::parallel_for(rows - 8, source.extent(Col),
                    [&](Index r, Index c) { target(r, c) = bright(r * bright(r, c) % (rows - 8), c); });
}

TEST_CASE("the rows that a stage reads may depend on data") { check_pipeline<warp>(height, 4); }

TEST_CASE("a requirement of an early stage holds in the rows that no later stage reads") {
  vcc::Context ctx;
  const auto last_is_bright = [](Index r, Index c) { return r == height - 1 && c == 9 ? 5 : 0; };
  auto source = tensor_of<int, Row, Col>(ctx, last_is_bright, height, width);
  auto target = image_of(ctx);
  CHECK(error_of([&] { launch<warp>(ctx, source, target, 4).get(); }) == Mentions{"too bright"});
}

[[device]] HbmTensor<int, m<Row, Col>> keep_first_stage(vcc::Context& ctx, Source source, Target target) {
  auto kept = scratch_like(ctx, source);
  const Target doubled = kept.view();
  for_each_pixel(source, [&](Index r, Index c) { doubled(r, c) = 2 * source(r, c); });
  for_each_pixel(source,
                 [&](Index r, Index c) { target(r, c) = doubled(std::max<Index>(r - 1, 0), c) + doubled(r, c); });
  return kept;
}

TEST_CASE("a tensor between two stages is whole when the kernel returns it") {
  check_as_on_cpu([](vcc::Context& ctx) {
    auto target = image_of(ctx);
    return cells(launch<keep_first_stage>(ctx, image_of(ctx), target).get());
  });
}

[[device]] void diffuse(vcc::Context& ctx, Source source, Target target, Index steps) {
  const Index last_row = source.extent(Row) - 1;
  auto scratch = scratch_like(ctx, source);
  const Target flow = scratch.view();
  for (Index step = 0; step < steps; ++step) {
    for_each_pixel(source, [&](Index r, Index c) { flow(r, c) = target(std::min(r + 1, last_row), c) - source(r, c); });
    for_each_pixel(source, [&](Index r, Index c) { target(r, c) += flow(r, c) - flow(std::max<Index>(r - 1, 0), c); });
  }
  vcc::parallel_for(source.extent(Col), [&](Index c) { target(0, c) += flow(last_row / 2, c); });
}

TEST_CASE("a pipeline may be repeated on its own result, and its scratch tensor read afterwards") {
  check_pipeline<diffuse>(height, 2);
}

[[device]] void through_a_triangle(vcc::Context& ctx, Source source, Target target) {
  auto scratch = scratch_like(ctx, source);
  const Target lower = scratch.view();
  vcc::parallel_for(source.extent(Row), [&](Index r) {
    for (Index c = r; c >= 0; --c) lower(r, c) = 2 * source(r, c);
  });
  for_each_pixel(source, [&](Index r, Index c) { target(r, c) = c <= r ? lower(r, c) : 0; });
}

TEST_CASE("the rows that a stage writes may differ in length") { check_pipeline<through_a_triangle>(height); }

[[device]] void with_narrow_indices(vcc::Context& ctx, Source source, Target target) {
  auto scratch = scratch_like(ctx, source);
  const Target sums = scratch.view();
  const int rows = static_cast<int>(source.extent(Row)), columns = static_cast<int>(source.extent(Col));
  vcc::parallel_for(rows, columns - 2, [&](unsigned r, int c) { sums(r, c) = source(r, c) + 2 * source(r, c + 2); });
  vcc::parallel_for(rows - 2, columns - 2,
                    [&](int r, unsigned c) { target(r + 1, c + 1) = sums(r, c) - sums(r + 2, c); });
}

TEST_CASE("the indices of stages may be ints") {
  for (const Index rows : {height, Index{1}}) check_pipeline<with_narrow_indices>(rows);
}

}  // namespace pipelines
