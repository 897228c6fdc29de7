// Sums down the columns of a matrix, alone or after a loop over its rows that reads or updates the same matrix. Inputs
// are at most 2, so that a sum over 1,300 rows of sums over 300 columns is exact.
#include "nests.hpp"

namespace random_kernels {

// Writes the `weights`, or changes the matrix, or both. Weights in a scratch tensor are all set.
void NestGenerator::row_pass(const Cells& matrix, const Cells& factors, const Cells& weights, const std::string& axes) {
  const std::string rows = extent(axes[0]), columns = extent(axes[1]);
  const std::string count = allocates_ || random_.chance(80) ? rows : one_of({rows + " - 1", rows + " / 2"});
  const Value cell = matrix("i, j"), weight = weights("i");
  const bool is_updated = tensors_[matrix.tensor].role == Role::Output;
  const std::string update = !is_updated ? ""
                                         : fill("$ += $ * ($ > 0 ? 1 : -1);",
                                                {cell, bounded(sum_, {axes[0]}, Role::Input, 1)("i"), factors("j")});
  if (is_updated && !allocates_ && random_.chance(60))
    return parallel_nest({{"i", count}, {"j", columns}}, [&] { line("$", {update}); });
  parallel({{"i", count}}, [&] {
    if (is_updated) parallel({{"j", columns}}, [&] { line("$", {update}); });
    if (random_.chance(8)) line("vcc::require($ < 3, \"too heavy\");", {bounded(sum_, {axes[0]}, Role::Input, 2)("i")});
    line("$ sum = 0;", {sum_});
    add_terms("sum", "+", {{{"j", "0", columns}}, fill("$($) * $", {sum_, cell, factors("j")})});
    if (allocates_) return line("$ = sum;", {weight});
    guarded(one_of({"", "", "", "", "sum > 0"}), [&] { line("$ $ sum;", {weight, random_.pick({"=", "=", "+="})}); });
  });
}

void NestGenerator::column_sum(const Cells& matrix, const Cells& sums, const std::string& weight,
                               const std::string& axes) {
  const std::string rows = extent(axes[0]), columns = extent(axes[1]);
  const auto per_column = [&] { return bounded(sum_, {axes[1]}, Role::Input, 2)("j"); };
  Loop loop{"i", "0", rows};
  std::string row = "i";
  choose({
      {14, [] {}},
      {1, [&] { loop.begin = one_of({"1", "j", rows + " / 3"}); }},
      {1, [&] { loop.end = fill("std::min<i64>($, $)", {one_of({"4 * j", "300 + q"}), rows}); }},
      {1, [&] { loop.condition = one_of({"i64(i) >= j", "i % 3 != 0", matrix("i, j").text + " > 0"}); }},
      {1, [&] { loop.condition = bounded(Type::U8, {axes[0]}, Role::Input, 1)("i").text; }},
      {1, [&] { row = one_of({rows + " - 1 - i64(i)", fill("std::min<i64>(i + 1, $ - 1)", {rows})}); }},
  });
  const std::string cell = fill("$($)", {sum_, matrix(row + ", j")});
  std::string term = one_of({cell + " * " + weight, weight + " * " + cell});
  choose({
      {12, [] {}},
      {1, [&] { term = cell; }},
      {1, [&] { term = fill("std::max<$>($, $)", {sum_, cell, weight}); }},
      {2,
       [&] {
         loop.local = fill("const $ centred = $ - $;", {sum_, fill("$($)", {sum_, matrix("i, j")}), per_column()});
         term = "centred * centred";
       }},
  });

  const std::string count = random_.chance(88) ? columns : columns + " - 1";
  const Value own = sums("j");
  const Action column = [&] {
    if (random_.chance(15)) return add_terms(own.text, "+", {{loop}, term});
    line("$ sum = $;", {sum_, one_of({"0", "0", "0", own, "q"})});
    add_terms("sum", random_.chance(85) ? "+" : "-", {{loop}, term});
    if (random_.chance(35)) {
      line("$ squares = $;", {sum_, one_of({"0", "0", "0", "sum"})});
      if (random_.chance(15)) loop.end += " / 2";
      add_terms("squares", "+", {{loop}, cell + " * " + one_of({cell, cell, cell, "(sum > 0)"})});
      line("$ = squares;", {bounded(sum_, {axes[1]}, Role::Output, 2)("j")});
    }
    line("$ $ $;", {own, random_.pick({"=", "=", "+="}),
                    one_of({"sum", "sum", fill("2 * sum + $", {per_column()}), "sum / 2", "(sum > 0 ? sum : 0)"})});
  };
  parallel({{"j", count}},
           [&] { guarded(random_.chance(12) ? one_of({"j % 5 != 2", "j > q"}) : "", column, "return"); });
}

void NestGenerator::columns() {
  sum_ = random_.pick({Type::F32, Type::F32, Type::F64, Type::F64, Type::I32, Type::I64});
  most_points_ = 400'000;
  const std::string axes{chosen_axis(257, 1280), random_.chance(85) ? chosen_axis(17, 288) : chosen_axis(1, 16)};
  const std::string rows = extent(axes[0]);
  const bool has_row_pass = random_.chance(80), is_updated = has_row_pass && random_.chance(25);
  const Type stored = !is_updated && random_.chance(15) ? random_.pick({Type::I8, Type::U16, Type::F32}) : sum_;
  const Cells matrix = bounded(stored, axes, is_updated ? Role::Output : Role::Input, 2);
  tensors_[matrix.tensor].may_be_infinite = is_float(stored) && is_float(sum_);
  const Cells sums = bounded(sum_, {axes[1]}, Role::Output, 2);

  Cells weights = bounded(sum_, {axes[0]}, has_row_pass ? Role::Output : Role::Input, 2);
  Cells read_weights = weights;
  if (has_row_pass && random_.chance(30)) {
    allocates_ = true;
    const std::string axis{axes[0]};
    line("auto scratch = ctx.alloc<$, m<$>>($($));", {sum_, axis, axis, rows});
    line("const auto weights = scratch.view();");
    weights.opening = read_weights.opening = "weights(";
  } else if (has_row_pass && random_.chance(45)) {
    read_weights = overlapping(weights, true);
  }
  if (has_row_pass) {
    const Cells factors = random_.chance(50) ? overlapping(sums, true) : bounded(sum_, {axes[1]}, Role::Input, 2);
    row_pass(matrix, factors, weights, axes);
  }

  const std::string index = random_.chance(75)
                                ? "i"
                                : one_of({fill("std::min<i64>(i + 1, $ - 1)", {rows}), "i > 0 ? i - 1 : 0",
                                          rows + " - 1 - i64(i)", "0", rows + " - 1", "i / 2"});
  const Cells read_matrix = is_updated && random_.chance(40) ? overlapping(matrix, true) : matrix;
  column_sum(read_matrix, sums, read_weights(index).text, axes);
  if (random_.chance(80)) return;
  const Cells totals = bounded(sum_, {axes[0]}, Role::Output, 2);
  parallel({{"i", rows}}, [&] {
    add_terms(totals("i").text, "+",
              {{{"j", "0", extent(axes[1])}}, fill("$($ > 0 ? $ : 1)", {sum_, sums("j"), matrix("i, j")})});
  });
}

}  // namespace random_kernels
