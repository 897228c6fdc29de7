// Products with one parallel loop inside another, which a compiler may exchange and merge into a loop of two indices.
#include "nests.hpp"

namespace random_kernels {

// A row of the result is set, gains a multiple of one row of the right factor at each step, and may be finished.
void NestGenerator::add_rows() {
  enum class Twist { None, OtherCounts, ReadsOwnRow, EliminatesInRow, ReadsNeighbour, SumsRow };
  const Twist twist = random_.chance(55) ? Twist::None : static_cast<Twist>(random_.between(1, 5));
  sum_ = random_.pick({Type::F32, Type::F32, Type::F64, Type::I32});
  const Matrices shape = choose_matrices();
  const std::string axes{shape.rows, shape.columns}, columns = extent(shape.columns);
  const Cells sums = bounded(sum_, axes, Role::Output, 9);
  const Factor factor{sum_, twist == Twist::SumsRow ? 3 : 9};
  const bool is_triangle = random_.chance(30), is_hoisted = twist == Twist::ReadsOwnRow || random_.chance(50);
  const std::string count = !is_triangle      ? columns
                            : shape.is_square ? "i + 1"
                                              : fill("std::min<i64>(i + 1, $)", {columns});
  const auto along_row = [&](const std::string& statement) {
    const bool differs = twist == Twist::OtherCounts && random_.chance(60);
    const std::string length = differs ? one_of({count + " - 1", columns + " / 2", columns}) : count;
    if (random_.chance(12)) return line("for (i64 j = 0; j < $; ++j) $;", {length, statement});
    parallel({{"j", length}}, [&] { line("$;", {statement}); });
  };
  const auto sign_of = [&](const Value& cell) { return fill("$($ > 0 ? 1 : -1)", {sum_, cell}); };

  const Value cell = sums("i, j");
  const std::string steps = extent(shape.steps), shorter = fill("std::min($, $)", {steps, columns});
  Loop loop{"k", "0", one_of({steps, steps, steps, fill("std::min<i64>(i + 1, $)", {steps})})};
  if (twist == Twist::ReadsOwnRow || twist == Twist::EliminatesInRow) loop.end = shorter;
  const std::string left =
      twist == Twist::ReadsOwnRow ? sign_of((random_.chance(50) ? sums : overlapping(sums, false))("i, k"))
      : twist == Twist::EliminatesInRow
          ? sign_of(sums("i, k"))
          : fill("$$", {one_of({"", "", "2 * "}), factor_cells(factor, {shape.rows, shape.steps})("i, k")});
  const Value right = random_.chance(70) ? factor_cells(factor, {shape.steps, shape.columns})("k, j")
                                         : factor_cells(factor, {shape.columns, shape.steps})("j, k");
  if (is_hoisted) loop.local = fill("const $ left = $;", {sum_, left});
  if (is_hoisted && random_.chance(20)) loop.condition = "left != 0";

  parallel({{"i", extent(shape.rows)}}, [&] {
    if (random_.chance(85)) along_row(cell.text + one_of({" = 0", " = 0", " *= p", " = q + j % 3"}));
    plain_loops({loop}, [&] {
      along_row(fill("$$ $= $ * $", {twist == Twist::EliminatesInRow ? "if (j > i64(k)) " : "", cell,
                                     random_.pick({"+", "+", "-"}), is_hoisted ? "left" : left, right}));
    });
    if (twist == Twist::ReadsNeighbour) {
      const std::string neighbour = one_of({"j > 0 ? j - 1 : 0", "0", columns + " - 1 - j"});
      along_row(fill("$ = $ - $", {bounded(sum_, axes, Role::Output, 9)("i, j"), cell, sums("i, " + neighbour)}));
    } else if (twist == Twist::SumsRow) {
      add_terms(bounded(sum_, {shape.rows}, Role::Output, 9)("i").text, "+", {{{"j", "0", count}}, cell.text});
    } else if (random_.chance(40)) {
      along_row(fill("$ = std::max<$>($, 0)", {cell, sum_, cell}));
    }
  });
}

// The count of the inner loop depends on the outer index.
void NestGenerator::nested_triangle() {
  Matrices shape = choose_matrices();
  shape.batch.clear();
  Product product = plan_matrix_product(shape);
  const std::string columns = extent(shape.columns);
  const auto at_most = [&](const std::string& end) {
    return shape.is_square ? end : fill("std::min<i64>($, $)", {end, columns});
  };
  std::string first, count;
  bool is_one_sided = true;
  choose({
      {4, [&] { count = at_most(one_of({"i + 1", "i + 1", "i"})); }},
      {4,
       [&] {
         first = one_of({"i", "i", "i + 1"});
         count = fill("$ - ($)", {columns, first});
       }},
      {1,
       [&] {
         count = columns + " - i";
         is_one_sided = false;
       }},
      {2,
       [&] {
         const int width = random_.pick({2, 20, 90});
         first = fill("std::max<i64>(i - $, 0)", {width});
         count = fill("std::min<i64>(i + $, $) - $", {width, columns, first});
         is_one_sided = false;
       }},
  });
  if (shape.is_square && is_one_sided && random_.chance(50)) product.mirror = product.cell == "i, j" ? "j, i" : "i, j";
  parallel({{"i", extent(shape.rows)}}, [&] {
    // This must happen once in each row, and in the empty rows too.
    if (random_.chance(15)) line("$ += 1;", {bounded(Type::I32, {shape.rows}, Role::Output, 9)("i")});
    parallel({{first.empty() ? "j" : "d", count}}, [&] {
      if (!first.empty()) line("const i64 j = $ + d;", {first});
      sum_and_store(product);
    });
  });
}

void NestGenerator::nested_loops() {
  if (random_.chance(55)) return add_rows();
  nested_triangle();
}

}  // namespace random_kernels
