// Sums of products whose factors each miss a parallel index: products of matrices, and convolutions. A sum has at most
// 1,600 terms, and one scale of at most 6.
#include <algorithm>

#include "nests.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

void require_also(std::string& condition, const std::string& more) {
  condition += condition.empty() ? more : " && " + more;
}

}  // namespace

// Also chooses the type of the sum.
std::pair<NestGenerator::Factor, NestGenerator::Factor> NestGenerator::choose_factors() {
  const int kind = random_.between(0, 99);
  std::pair<Factor, Factor> factors;
  if (kind < 55) {
    sum_ = random_.pick({Type::F32, Type::F32, Type::F32, Type::F32, Type::F64, Type::F64, Type::I32});
    factors = {{sum_, 9}, {sum_, 9}};
  } else if (kind < 67) {
    sum_ = random_.pick({Type::F32, Type::F32, Type::F64});
    const Type stored = random_.pick({Type::U8, Type::I8, Type::I16, Type::F32, Type::F64});
    factors = {{stored, size_of(stored) == 1 ? 0 : 200}, {sum_, 2}};
  } else {
    const auto narrow = [&] { return random_.pick({Type::U8, Type::U8, Type::I8, Type::I8, Type::I16, Type::U16}); };
    factors = {{narrow(), 0}, {narrow(), 0}};
    const bool is_wide = size_of(factors.first.type) + size_of(factors.second.type) > 2;
    sum_ = is_wide || random_.chance(20) ? random_.pick({Type::U32, Type::U32, Type::I64, Type::I32}) : Type::I32;
    if (is_wide && sum_ == Type::I32) (size_of(factors.first.type) == 1 ? factors.first : factors.second).limit = 3;
  }
  if (random_.chance(50)) std::swap(factors.first, factors.second);
  return factors;
}

Cells NestGenerator::factor_cells(const Factor& factor, const std::string& axes) {
  Cells made = bounded(factor.type, axes, Role::Input, factor.limit);
  tensors_[made.tensor].has_extremes = factor.limit == 0;
  tensors_[made.tensor].may_be_infinite = is_float(factor.type);
  return made;
}

std::string NestGenerator::widened(const Value& cell) {
  if (cell.type == Type::U8 && sum_ == Type::U32 && random_.chance(30)) return fill("u32($ - 128)", {cell});
  if (cell.type == sum_ || (sum_ == Type::I32 && random_.chance(50))) return cell.text;
  return fill("$($)", {sum_, cell});
}

NestGenerator::Matrices NestGenerator::choose_matrices() {
  Matrices shape{.is_square = random_.chance(30), .is_plain = random_.chance(25)};
  const bool is_large = shape.is_plain || random_.chance(20);
  most_points_ = is_large ? 14'000'000 : 6'000'000;
  if (shape.is_square) {
    shape.rows = is_large ? chosen_axis(200, 290) : chosen_axis(33, 290);
    shape.columns = same_size(shape.rows);
    shape.steps = same_size(shape.rows, 2);
    return shape;
  }
  shape.rows = chosen_axis(is_large ? 200 : 17, 300);
  shape.columns = chosen_axis(is_large ? 200 : 33, 300);
  shape.steps = chosen_axis(is_large ? 33 : 17, 600);
  if (random_.chance(20)) shape.batch = {chosen_axis(2, 3)};
  return shape;
}

// The factor that `index` selects. It may add to the loop's condition.
std::string NestGenerator::matrix_factor(const Matrices& shape, const Factor& factor, const std::string& index,
                                         Loop& loop) {
  const char axis = index == "i" ? shape.rows : shape.columns;
  const std::string steps = extent(shape.steps);
  std::string own = index, step = "k", inside;
  if (random_.chance(12)) own = index_cells(index_type(), {axis}, Role::Indices, axis)(index).text;
  if (!shape.is_plain && random_.chance(30)) {
    step = one_of({fill("i64(k) + $", {index}), fill("i64(k) - $", {index}), "i64(k) - 2", "2 * i64(k) - p"});
    if (random_.chance(25)) {
      step = fill("std::clamp<i64>($, 0, $ - 1)", {step, steps});
    } else {
      inside =
          random_.chance(70) ? fill("$ >= 0 && $ < $", {step, step, steps}) : fill("u64($) < u64($)", {step, steps});
    }
  }
  const bool steps_first = random_.chance(index == "i" ? 25 : 65),
             has_batch = !shape.batch.empty() && random_.chance(70);
  const std::string axes = steps_first ? std::string{shape.steps, axis} : std::string{axis, shape.steps};
  const Cells matrix = factor_cells(factor, has_batch ? shape.batch + axes : axes);
  std::string value =
      widened(matrix(fill("$$, $", {has_batch ? "b, " : "", steps_first ? step : own, steps_first ? own : step})));
  if (factor.limit == 9 && random_.chance(10))
    value = fill("($ - $)", {value, bounded(sum_, {axis}, Role::Input, 9)(index)});
  if (!inside.empty() && random_.chance(40)) return fill("($ ? $ : 0)", {inside, value});
  if (!inside.empty()) require_also(loop.condition, inside);
  if (!shape.is_plain && random_.chance(6)) require_also(loop.condition, value + " != 0");
  return value;
}

NestGenerator::Loop NestGenerator::steps_of(const Matrices& shape) {
  const std::string steps = extent(shape.steps);
  Loop loop{"k", "0", steps};
  if (shape.is_plain) return loop;
  const std::string index = one_of({"i", "j"}), other = one_of({"i", "j"});
  const char axis = index == "i" ? shape.rows : shape.columns;
  const int width = random_.pick({1, 5, 40, 270});
  const auto up_to = [&](const std::string& end) { loop.end = fill("std::min<i64>($, $)", {end, steps}); };
  const auto flags = [&](const std::string& axes) { return bounded(Type::U8, axes, Role::Input, 2); };
  choose({
      {7, [] {}},
      {3, [&] { loop.begin = index + one_of({"", " + 1", " / 2"}); }},
      {3, [&] { up_to(index + one_of({"", " + 1", " * 3"})); }},
      {shape.is_square ? 6 : 0, [&] { loop.end = one_of({index, index + " + 1", steps + " - " + index}); }},
      {3,
       [&] {
         loop.begin = fill("std::max<i64>($ - $, 0)", {index, width});
         up_to(fill("$ + $", {other, width}));
       }},
      {1, [&] { up_to("std::min<i64>(i, j) + 1"); }},
      {1, [&] { loop.begin = "std::max<i64>(i, j)"; }},
      {1, [&] { up_to(bounded(Type::U16, {axis}, Role::Input, 400)(index).text); }},
      {1, [&] { up_to("std::max<i64>(q, 0) * 20"); }},
  });
  choose({
      {12, [] {}},
      {3, [&] { loop.condition = fill("i64(k) $ $", {random_.pick({"<=", "<", ">=", "!="}), index}); }},
      {1, [&] { loop.condition = fill("(k + $) % 3 != 0", {index}); }},
      {1, [&] { loop.condition = flags({shape.steps})("k").text; }},
      {1, [&] { loop.condition = flags({axis, shape.steps})(index + ", k").text; }},
      {1, [&] { loop.condition = one_of({"i64(k) <= i + j", "(i + j + k) % 5 != 0", "(i64(k) < i || i64(k) > j)"}); }},
  });
  return loop;
}

std::string NestGenerator::domain_test(const Matrices& shape) {
  if (shape.is_plain || random_.chance(45)) return "";
  if (random_.chance(20)) return bounded(Type::U8, {shape.rows, shape.columns}, Role::Input, 1)("i, j").text;
  const int width = random_.pick({1, 7, 70});
  return one_of({"j <= i", "j <= i", "j < i", "j >= i", "j > i + q", fill("i - j < $ && j - i <= $", {width, width}),
                 fill("i + j < $", {extent(shape.rows)}), "i % 4 != 1", "j > q", "(i + j) % 2 == 0",
                 "i / 24 == j / 24"});
}

NestGenerator::Product NestGenerator::plan_matrix_product(const Matrices& shape) {
  const auto [left, right] = choose_factors();
  const bool is_transposed = random_.chance(15), has_row_bias = random_.chance(50);
  Product product{.parts = {},
                  .axes = shape.batch + (is_transposed ? std::string{shape.columns, shape.rows}
                                                       : std::string{shape.rows, shape.columns}),
                  .cell = fill("$$", {shape.batch.empty() ? "" : "b, ", is_transposed ? "j, i" : "i, j"}),
                  .bias_axis = {has_row_bias ? shape.rows : shape.columns},
                  .bias_index = has_row_bias ? "i" : "j"};
  for (int count = random_.chance(20) ? 2 : 1; count > 0; --count) {
    const bool shares_loop = !product.parts.empty() && random_.chance(50);
    if (!shares_loop) product.parts.push_back({{steps_of(shape)}, ""});
    Terms& part = product.parts.back();
    const std::string term = fill(
        "$ * $", {matrix_factor(shape, left, "i", part.loops[0]), matrix_factor(shape, right, "j", part.loops[0])});
    part.term = shares_loop ? fill("($ + $)", {part.term, term}) : term;
  }
  return product;
}

// The loop does something more than add to `sum`.
void NestGenerator::near_miss(const Product& product) {
  const Value extra = bounded(sum_, product.axes, Role::Output, 9)(product.cell);
  const Terms& terms = product.parts.front();
  const std::string more =
      one_of({fill("other -= $;", {terms.term}), "other = std::max(other, sum);", fill("$ = sum;", {extra}),
              "if (sum > 500) sum = 0;", "if (sum > 500) break;", "++other;"});
  std::vector<Loop> loops = terms.loops;
  loops.back().unrolled = 0;
  line("$ other = 0;", {sum_});
  plain_loops(loops, [&] {
    line("sum += $;", {terms.term});
    line("$", {more});
  });
  line("$ += other;", {extra});
}

void NestGenerator::sum_and_store(Product product) {
  const Cells output = bounded(sum_, product.axes, Role::Output, 9);
  const Value cell = output(product.cell);
  const auto bias = [&] { return bounded(sum_, product.bias_axis, Role::Input, 9)(product.bias_index).text; };
  const auto old = [&] { return (random_.chance(60) ? cell : overlapping(output, false)(product.cell)).text; };
  const std::string scale = fill("$($)", {sum_, one_of({"p", "p", "2", "-1", is_float(sum_) ? "0.5" : "3"})});
  const bool scales_terms = random_.chance(20), is_in_cell = random_.chance(25);
  if (scales_terms)
    for (Terms& part : product.parts)
      part.term = random_.chance(60) ? scale + " * " + part.term : part.term + " * " + scale;

  const std::string total = is_in_cell ? cell.text : "sum";
  std::string start = "0";
  choose({
      {8, [] {}},
      {1, [&] { start = fill("$($)", {sum_, one_of({"7", "q"})}); }},
      {3, [&] { start = bias(); }},
      {is_in_cell ? 12 : 3, [&] { start = fill("$$", {old(), one_of({"", "", " * 3"})}); }},
  });
  if (!is_in_cell) line("$ sum = $;", {sum_, start});
  if (is_in_cell && start != total) line("$ = $;", {total, start});
  if (!is_in_cell && random_.chance(12)) {
    near_miss(product);
  } else {
    for (const Terms& part : product.parts) add_terms(total, random_.chance(80) ? "+" : "-", part);
  }

  std::string result = !scales_terms && random_.chance(25) ? scale + " * " + total : total;
  if (random_.chance(30)) result += " + " + (random_.chance(50) ? bias() : "2 * " + old());
  if (random_.chance(25)) result = fill("std::max<$>($, 0)", {sum_, result});
  if (result != cell.text) line("$ = $;", {cell, result});
  if (!product.mirror.empty()) line("$ = $;", {output(product.mirror), cell});
  if (random_.chance(80)) return;
  if (is_float(sum_))
    return line("$ = $ - 1;", {bounded(Type::F64, product.axes, Role::Output, 9)(product.cell), total});
  line("$ = i8(std::clamp<i64>($ >> 6, -128, 127));",
       {cells(Type::I8, product.axes, Role::Output)(product.cell), total});
}

void NestGenerator::multiply_matrices() {
  const Matrices shape = choose_matrices();
  Product product = plan_matrix_product(shape);
  const std::string domain = domain_test(shape);
  if (shape.is_square && (domain == "j <= i" || domain == "j >= i") && random_.chance(50))
    product.mirror = product.cell == "i, j" ? "j, i" : "i, j";
  std::vector<Count> counts{{"i", extent(shape.rows)}, {"j", extent(shape.columns)}};
  if (random_.chance(15)) std::swap(counts[0], counts[1]);
  if (!shape.batch.empty())
    counts.insert(counts.begin() + random_.pick({0, 0, 0, 1, 2}), {"b", extent(shape.batch[0])});
  parallel_nest(counts, [&] {
    if (domain.empty() || random_.chance(75)) return guarded(domain, [&] { sum_and_store(product); }, "return");
    const Value flag = bounded(sum_, product.axes, Role::Output, 9)(product.cell);
    braces(fill("if ($)", {domain}), [&] { sum_and_store(product); }, fill(" else $ = 5;", {flag}));
  });
}

// The indices are `o` for the output's channel, `k` for the input's, and `r` and `c` for the output's pixel.
void NestGenerator::convolve() {
  const auto [pixels, weights] = choose_factors();
  const Border border =
      random_.pick({Border::None, Border::Skipped, Border::Skipped, Border::Skipped, Border::Zero, Border::Clamped});
  const bool channels_last = random_.chance(45), is_flat = random_.chance(20);
  const char outputs = chosen_axis(channels_last ? 33 : 17, 70), inputs = chosen_axis(3, 60);
  most_points_ = 8'000'000;

  std::vector<Loop> loops;
  std::vector<Count> counts;
  std::string input_axes, output_axes, tap_axes, inside;
  std::vector<std::string> sources, targets, taps;
  const bool tests_early = random_.chance(50), is_unrolled = random_.chance(20);
  for (const std::string index : {"r", "c"}) {
    if (index == "r" && is_flat) continue;
    const int size = is_unrolled ? random_.between(2, 3) : random_.pick({1, 2, 3, 3, 3, 5});
    const int stride = random_.pick({1, 1, 1, 2, 3}), dilation = random_.pick({1, 1, 1, 2});
    const int reach = dilation * (size - 1),
              padding = border == Border::None ? 0 : (reach + 1) / 2 + random_.chance(15);
    const char axis = index == "r" ? chosen_axis(3 * stride + reach, 12 * stride + reach)
                                   : chosen_axis(34 * stride + reach, (is_flat ? 300 : 70) * stride);
    const char target = derived_axis({.base = axis, .plus = 2 * padding - reach - 1 + stride, .over = stride});
    const char tap_axis = chosen_axis(size, size);
    const std::string tap = "t" + index, source = "s" + index, limit = extent(axis);
    std::string place = fill("$ * $ + i64($) * $ - $", {index, stride, tap, dilation, padding});
    if (border == Border::Clamped) place = fill("std::clamp<i64>($, 0, $ - 1)", {place, limit});
    if (border == Border::Clamped) line("if ($ == 0) return 0;", {limit});
    Loop loop{tap, "0", one_of({size, extent(tap_axis)}),
              fill("const $ $ = $;", {random_.pick({Type::I64, Type::I32}), source, place})};
    loop.unrolled = is_unrolled ? size : 0;
    if (border == Border::Skipped || border == Border::Zero) {
      const bool is_early = border == Border::Skipped && tests_early;
      require_also(is_early ? loop.condition : inside, one_of({fill("$ >= 0 && $ < $", {source, source, limit}),
                                                               fill("u32($) < u32($)", {source, limit})}));
    }
    loops.push_back(loop);
    counts.push_back({index, extent(target)});
    input_axes += axis;
    output_axes += target;
    tap_axes += tap_axis;
    sources.push_back(source);
    targets.push_back(index);
    taps.push_back(tap);
  }
  if (border == Border::Skipped && !tests_early) loops.back().condition = inside;
  loops.insert(random_.chance(channels_last ? 75 : 25) ? loops.end() : loops.begin(), {"k", "0", extent(inputs)});

  const std::string batch = random_.chance(is_flat ? 60 : 15) ? std::string{chosen_axis(2, 3)} : "";
  const auto axes = [&](const std::string& plane, char channel) {
    return batch + (channels_last ? plane + channel : channel + plane);
  };
  const auto subscripts = [&](const std::vector<std::string>& plane, const std::string& channel) {
    const std::string pixel = vcc::join(plane, ", ");
    return fill("$$, $",
                {batch.empty() ? "" : "b, ", channels_last ? pixel : channel, channels_last ? channel : pixel});
  };
  std::string pixel = widened(factor_cells(pixels, axes(input_axes, inputs))(subscripts(sources, "k")));
  if (border == Border::Zero) pixel = fill("($ ? $ : 0)", {inside, pixel});
  const std::string weight =
      widened(random_.chance(channels_last ? 70 : 10)
                  ? factor_cells(weights, tap_axes + inputs + outputs)(vcc::join(taps, ", ") + ", k, o")
                  : factor_cells(weights, std::string{outputs, inputs} + tap_axes)("o, k, " + vcc::join(taps, ", ")));
  const Product product{{{loops, one_of({pixel + " * " + weight, weight + " * " + pixel})}},
                        axes(output_axes, outputs),
                        subscripts(targets, "o"),
                        {outputs},
                        "o"};

  const std::string width = counts.back().count;
  const bool joins_pixels = !is_flat && random_.chance(25);
  if (joins_pixels) counts = {{"pixel", counts[0].count + " * " + width}};
  counts.insert(channels_last ? counts.end() : counts.begin(), {"o", extent(outputs)});
  if (!batch.empty()) counts.insert(counts.begin(), {"b", extent(batch[0])});
  parallel_nest(counts, [&] {
    if (joins_pixels) line("const i64 r = pixel / $, c = pixel % $;", {width, width});
    sum_and_store(product);
  });
}

// As in a blocked LU decomposition, the factors lie in the tensor that is written, but in other cells.
void NestGenerator::update_trailing_block() {
  sum_ = random_.pick({Type::F32, Type::F64, Type::I32});
  most_points_ = 200'000;
  const char rows = chosen_axis(70, 330), columns = chosen_axis(90, 330);
  const Cells matrix = bounded(sum_, {rows, columns}, Role::Output, 9);
  const Cells factors = random_.chance(50) ? matrix : overlapping(matrix, false);
  line("const i64 done = std::min<i64>(std::min($, $), 36 + p);", {extent(rows), extent(columns)});
  parallel_nest({{"r", extent(rows) + " - done"}, {"c", extent(columns) + " - done"}}, [&] {
    line("const i64 i = done + r, j = done + c;");
    guarded(one_of({"", "j <= i"}), [&] {
      add_terms(matrix("i, j").text, "-", {{{"k", "0", "done"}}, fill("$ * $", {factors("i, k"), factors("k, j")})});
    });
  });
}

void NestGenerator::products() {
  choose({
      {12, [&] { multiply_matrices(); }},
      {7, [&] { convolve(); }},
      {1, [&] { update_trailing_block(); }},
  });
}

}  // namespace random_kernels
