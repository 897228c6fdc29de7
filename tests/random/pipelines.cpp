// Parallel loops that pass images to one another in scratch tensors, and that a compiler may fuse in strips of rows.
// The indices are `r` and `c`, or `r` alone, and `ch` for a channel or a plane.
#include <algorithm>
#include <utility>

#include "nests.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

constexpr int largest_pixel = 50'000;  // a stage multiplies it by less than 300, so every stage is exact
constexpr int largest_reach = 6;

const std::array<std::string, 2> pixel_indices{"r", "c"};

}  // namespace

struct NestGenerator::Image {
  std::string name;
  std::string axes;  // of its rows, and of its columns if it has any
  Type type = Type::F32;
  int bound = 9;
  int margin = 0;  // this many cells at each edge are never written
};

struct NestGenerator::Pipeline {
  std::string channel_axis;
  bool is_planar = false;
  bool keeps_size = false;      // then the output exists from the start, and may be the source too
  bool rereads_source = false;  // a later stage may read its own cell of the source
  bool is_repeated = false;
  bool has_grown = false;
  Image output;
  std::vector<Image> images;  // the source, and what the stages so far have written
  std::string preamble;       // it runs before all the stages

  std::string all_axes(const std::string& axes) const { return is_planar ? channel_axis + axes : axes + channel_axis; }

  std::string cell(const Image& image, std::vector<std::string> at) const {
    at.resize(image.axes.size());
    if (!channel_axis.empty()) at.insert(is_planar ? at.begin() : at.end(), "ch");
    return fill("$($)", {image.name, vcc::join(at, ", ")});
  }
};

NestGenerator::Image NestGenerator::new_image(Pipeline& pipeline, const std::string& axes, bool is_last) {
  if (is_last && pipeline.keeps_size) return pipeline.output;
  const std::string all = pipeline.all_axes(axes);
  if (is_last || random_.chance(6)) return {tensors_[bounded(sum_, all, Role::Output, 9).tensor].name, axes, sum_};
  const Type type = !is_float(sum_) && random_.chance(30) ? Type::I16 : sum_;
  const std::string name = fresh("image");
  std::vector<std::string> names, extents;
  for (const char axis : all) {
    names.emplace_back(1, axis);
    const auto known = std::ranges::find(derived_axes_, axis, &DerivedAxis::name);
    if (!known->is_fixed()) extents.push_back(fill("$($)", {names.back(), extent(axis)}));
  }
  pipeline.preamble += fill("  auto $_cells = ctx.alloc<$, m<$>>($);\n  const auto $ = $_cells.view();\n",
                            {name, type, vcc::join(names, ", "), vcc::join(extents, ", "), name, name});
  return {name, axes, type};
}

// A place that is not an index itself may lie up to `largest_reach` outside the image.
std::string NestGenerator::read_at(Pipeline& pipeline, const Image& image, const std::vector<std::string>& at,
                                   Border border) {
  if (border == Border::None) return pipeline.cell(image, at);
  if (image.margin != 0) border = Border::Zero;
  std::vector<std::string> places = at, tests;
  for (std::size_t axis = 0; axis < image.axes.size(); ++axis) {
    std::string& place = places[axis];
    if (place == pixel_indices[axis] && image.margin == 0) continue;
    const std::string size = extent(image.axes[axis]);
    const std::string guard = fill("  if ($ <= $) return 0;\n", {size, largest_reach});
    if ((border == Border::Mirrored || border == Border::Wrapped) && pipeline.preamble.find(guard) == std::string::npos)
      pipeline.preamble += guard;
    if (border == Border::Clamped) place = fill("std::clamp<i64>($, 0, $ - 1)", {place, size});
    if (border == Border::Mirrored) place = fill("mirrored($, $)", {place, size});
    if (border == Border::Wrapped) place = fill("($ + $) % $", {place, size, size});
    if (border == Border::Zero)
      tests.push_back(fill("$ >= $ && $ < $ - $", {place, image.margin, place, size, image.margin}));
  }
  const std::string cell = pipeline.cell(image, places);
  return tests.empty() ? cell : fill("($ ? $ : 0)", {vcc::join(tests, " && "), cell});
}

// Declares `value`, a weighted sum of the cells around `centre`, and returns the sum of the weights' magnitudes.
int NestGenerator::filter(Pipeline& pipeline, const Image& from, const std::vector<std::string>& centre, int reach,
                          Border border) {
  const bool has_columns = from.axes.size() == 2;
  const bool is_vertical = !has_columns || random_.chance(80);
  const bool is_horizontal = has_columns && (!is_vertical || random_.chance(45));
  const auto tap = [&](const Piece& down, const Piece& across) {
    return read_at(pipeline, from,
                   {is_vertical ? fill("$ + $", {centre[0], down}) : centre[0],
                    is_horizontal ? fill("$ + $", {centre[1], across}) : centre[1]},
                   border);
  };
  if (random_.chance(60)) {
    std::vector<std::string> taps;
    const int lowest = random_.pick({-reach, -reach, -reach, 0}), highest = random_.pick({reach, reach, reach, 0});
    for (const int down : {lowest, random_.between(lowest, highest), highest})
      taps.push_back(fill("$ * $", {random_.pick({1, 2, -1, -3}), tap(down, random_.between(-reach, reach))}));
    line("$ value = $;", {sum_, vcc::join(taps, " + ")});
    return 9;
  }
  const bool is_box = is_vertical && is_horizontal;
  const int most = is_box ? std::min(reach, 2) : reach;
  const std::string radius = random_.chance(50) ? fill("std::clamp(p, 0, $)", {most}) : std::to_string(most);
  const std::string width = fill("2 * $ + 1", {radius});
  Terms terms{{{"t", "0", width, fill("const i64 dt = i64(t) - $;", {radius})}},
              fill("$(t % 3 + 1) * $", {sum_, tap("dt", is_box ? "du" : "dt")})};
  if (is_box) terms.loops.push_back({"u", "0", width, fill("const i64 du = i64(u) - $;", {radius})});
  line("$ value = 0;", {sum_});
  add_terms("value", "+", terms);
  return 75;
}

void NestGenerator::stage(Pipeline& pipeline, bool is_last) {
  enum class Kind { Point, Stencil, Interior, FarRows, Shrink, Down, Up };
  const Image from = pipeline.images.back();
  const bool may_resize = !pipeline.keeps_size && from.margin == 0;
  Kind kind = may_resize && random_.chance(55)
                  ? random_.pick({Kind::Shrink, Kind::Shrink, Kind::Down, Kind::Up})
                  : random_.pick({Kind::Point, Kind::Stencil, Kind::Stencil, Kind::Stencil, Kind::Stencil,
                                  Kind::Stencil, Kind::Interior, Kind::Interior, Kind::FarRows});
  if (kind == Kind::Up && std::exchange(pipeline.has_grown, true)) kind = Kind::Down;
  const int reach = kind == Kind::Down || kind == Kind::Up ? 1 : random_.pick({1, 1, 1, 2, 3, largest_reach});
  const Border border = random_.pick(
      {Border::Clamped, Border::Clamped, Border::Clamped, Border::Mirrored, Border::Wrapped, Border::Zero});

  std::string axes = from.axes;
  std::vector<std::string> centre{"r", "c"};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (kind == Kind::Shrink) axes[axis] = derived_axis({.base = axes[axis], .plus = -2 * reach});
    if (kind == Kind::Down) axes[axis] = derived_axis({.base = axes[axis], .plus = 1, .over = 2});
    if (kind == Kind::Up) axes[axis] = derived_axis({.base = axes[axis], .times = 2});
    centre[axis] += kind == Kind::Shrink ? fill(" + $", {reach})
                    : kind == Kind::Down ? " * 2"
                    : kind == Kind::Up   ? " / 2"
                                         : "";
  }

  // A stage may write over an image that is no longer needed.
  std::vector<Image>& images = pipeline.images;
  const bool reuses = !is_last && images.size() > 2 && images[1].axes == axes && random_.chance(30);
  Image to = reuses ? images[1] : new_image(pipeline, axes, is_last);
  if (reuses) images.erase(images.begin() + 1);
  to.margin = kind == Kind::Interior ? from.margin + reach : 0;
  const std::size_t other = random_.between(0, static_cast<int>(images.size()) - 1);
  const bool reads_other = images[other].axes == axes && (other != 0 || pipeline.rereads_source) && random_.chance(50);
  const Image second = images[other];
  std::optional<Image> by_product;
  if (!is_last && random_.chance(25)) by_product = new_image(pipeline, axes, false);

  const bool skips_margin = to.margin != 0 && random_.chance(50);
  std::vector<Count> counts;
  std::vector<std::string> tests;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string &index = pixel_indices[axis], size = extent(axes[axis]);
    counts.push_back(skips_margin ? Count{index + "0", fill("$ - $", {size, 2 * to.margin})} : Count{index, size});
    if (to.margin != 0 && !skips_margin)
      tests.push_back(fill("$ >= $ && $ < $ - $", {index, to.margin, index, size, to.margin}));
  }
  if (!pipeline.channel_axis.empty())
    counts.insert(pipeline.is_planar ? counts.begin() : counts.end(), {"ch", extent(pipeline.channel_axis[0])});

  const Action pixel = [&] {
    int gain = 1;
    if (kind == Kind::Point) {
      line("$ value = $;", {sum_, read_at(pipeline, from, centre, border)});
    } else if (kind == Kind::FarRows) {
      const std::string rows = extent(axes[0]);
      centre[0] = random_.chance(50) ? index_cells(Type::I32, {axes[0]}, Role::Indices, axes[0])("r").text
                                     : one_of({rows + " - 1 - r", "0", rows + " - 1", "r / 8 * 8", "r + p", "r + 5"});
      line("$ value = $;", {sum_, read_at(pipeline, from, centre, border)});
    } else {
      gain =
          filter(pipeline, from, centre, reach, kind == Kind::Shrink || kind == Kind::Interior ? Border::None : border);
    }
    to.bound = from.bound * gain;
    if (reads_other) {
      const std::string row = other == 0 ? "r" : one_of({"r", "r - 2", "r + 3"});
      line("value -= $;", {read_at(pipeline, second, {row, "c"}, Border::Clamped)});
      to.bound += second.bound;
    }
    if (random_.chance(6)) line("vcc::require(value < 20'000'000, \"too bright\");");
    if (const int most = is_last && pipeline.is_repeated ? pipeline.output.bound : largest_pixel; to.bound > most) {
      line("value = std::clamp<$>(value, $, $);", {sum_, -most, most});
      to.bound = most;
    }
    line("$ = $(value);", {pipeline.cell(to, {"r", "c"}), to.type});
    if (by_product) line("$ = $(value < 0 ? -value : 0);", {pipeline.cell(*by_product, {"r", "c"}), by_product->type});
  };
  parallel_nest(counts, [&] {
    for (std::size_t axis = 0; skips_margin && axis < axes.size(); ++axis)
      line("const i64 $ = $0 + $;", {pixel_indices[axis], pixel_indices[axis], to.margin});
    guarded(vcc::join(tests, " && "), pixel, "return");
  });
  if (by_product) images.push_back({by_product->name, axes, by_product->type, to.bound, to.margin});
  images.push_back(to);

  if (is_last || to.margin != 0 || random_.chance(92)) return;
  const std::string own = pipeline.cell(to, {"r", "c"});
  parallel_nest(counts, [&] { line("$ = r % 2 == 0 ? -$ : $;", {own, own, own}); });
}

void NestGenerator::pipelines() {
  allocates_ = true;
  sum_ = random_.pick({Type::F32, Type::F32, Type::F32, Type::F64, Type::I32});
  Pipeline pipeline;
  const bool has_columns = random_.chance(88), has_channels = random_.chance(25);
  if (has_channels) pipeline.channel_axis = {random_.chance(50) ? fixed_axis(3) : chosen_axis(3, 3)};
  pipeline.is_planar = has_channels && random_.chance(35);
  pipeline.keeps_size = random_.chance(55);
  pipeline.is_repeated = pipeline.keeps_size && random_.chance(15);

  // One image of the source's size has 600 KB or more.
  const int pixels = 600'000 / size_of(sum_) / (has_channels ? 3 : 1);
  const int rows = has_columns ? random_.pick({60, 150, 400, 1500}) : pixels;
  std::string axes{chosen_axis(rows, 2 * rows)};
  if (has_columns) axes += chosen_axis(pixels / rows, 2 * pixels / rows);
  most_points_ = 350'000;

  const std::string all = pipeline.all_axes(axes);
  const bool may_be_shifted = pipeline.keeps_size && !pipeline.is_repeated && random_.chance(40);
  pipeline.rereads_source = !may_be_shifted;
  Image source{"", axes, sum_, pipeline.is_repeated ? 5000 : 9};
  if (pipeline.keeps_size) {
    const Cells written = bounded(sum_, all, Role::Output, 9);
    pipeline.output = source;
    pipeline.output.name = tensors_[written.tensor].name;
    source.name = tensors_[(pipeline.is_repeated ? written : overlapping(written, may_be_shifted)).tensor].name;
  } else {
    source.type = random_.chance(25) ? Type::U8 : sum_;
    source.name = tensors_[bounded(source.type, all, Role::Input, 9).tensor].name;
  }
  pipeline.images = {source};

  const std::size_t start = body_.size();
  const Action stages = [&] {
    for (int left = random_.pick({2, 2, 3, 3, 4}); left > 0; --left) stage(pipeline, left == 1);
  };
  if (pipeline.is_repeated) {
    braces("for (int time = 0; time < 2 + p % 2; ++time)", stages);
  } else {
    stages();
  }
  body_.insert(start, pipeline.preamble);

  const Image& scratch = pipeline.images[1];
  if (scratch.margin != 0 || random_.chance(88)) return;
  line("const i64 ch = 1;");
  line("if ($ > 3) result = u64(vcc::reduce_sum($, [&](i64 r) { return i64($); }));",
       {extent(scratch.axes.back()), extent(scratch.axes[0]), pipeline.cell(scratch, {"r", "3"})});
}

}  // namespace random_kernels
