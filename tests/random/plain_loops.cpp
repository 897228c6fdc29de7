// Plain loops, which mean what they mean in order, whatever their accesses. Most subscripts lie close to one another,
// so that a small change, or the value of an argument, decides whether two trips meet.
#include "nests.hpp"

namespace random_kernels {
namespace {

constexpr int most_rows = 200, most_columns = 300;
// A flat subscript starts from `margin`, and stays below this whatever the pitch and the distance are.
constexpr int flat_size = 140'000, margin = 2'500;

}  // namespace

// `a` and `b` both show in the result, which stays exact.
std::string NestGenerator::blend(const std::string& a, const std::string& b) {
  if (is_float(sum_)) return fill("std::clamp<$>($ - $, -99, 99)", {sum_, a, b});
  return fill("$(u64($) * $ + u64($))", {sum_, a, random_.pick({1, 3}), b});
}

// The counter stays within [begin, end), if that is not empty.
void NestGenerator::count_up_or_down(const std::string& name, const std::string& begin, const std::string& end,
                                     const Action& body) {
  std::string head = fill("for (T $ = $; $ < $; ++$)", {name, begin, name, end, name});
  choose({
      {14, [] {}},
      {2, [&] { head = fill("for (T $ = $; $ + 1 <= $; $++)", {name, begin, name, end, name}); }},
      {3,
       [&] {
         head = fill("for (T $ = $; $ < u64($); ++$)", {name, begin, name, fill("std::max<i64>($, 0)", {end}), name});
       }},
      {2, [&] { head = fill("for (T $ = $; $-- > $;)", {name, end, name, begin}); }},
      {2, [&] { head = fill("for (T $ = $; $ < $; $ += $)", {name, begin, name, end, name, random_.between(2, 3)}); }},
      {1, [&] { head = fill("for (T $ = $; $ < $; $ += T(p > 0 ? p : 1))", {name, begin, name, end, name}); }},
      {1, [&] { head = fill("for (T $ = $; $ != std::max<T>($, $); ++$)", {name, begin, name, begin, end, name}); }},
  });
  braces(head, body);
}

// Either a view or, where its cells are dense, a pointer.
std::string NestGenerator::flat_cell(const Cells& tensor, const std::string& subscript) const {
  const std::string index = fill("T(T($) + $)", {margin, subscript});
  return through_pointers_ ? fill("(&$)[$]", {tensor("0"), index}) : tensor(index).text;
}

std::string NestGenerator::flat_subscript(bool has_rows) {
  if (!has_rows) {
    if (random_.chance(75)) return one_of({"i", "i", "i", "2 * i", "(n * h - 1 - i)"});
    return one_of({"i / 2", "i % 37", "(i ^ 1)", "u8(i)", "u16(2 * i)", "(i & ~T(3))", "(i < 50 ? i : i + d)", "d"});
  }
  if (random_.chance(70)) return "i * w + j";
  return one_of({"j * w + i", "(i * w + j) * 2", "i * 300 + j", "i + j", "j", "i", "(h - 1 - i) * w + j",
                 "i * (i + 1) / 2 + j", "i * w + j / 2", "u16(i * w + j)"});
}

std::string NestGenerator::nearby(const std::string& subscript, bool has_rows) {
  if (random_.chance(12)) return flat_subscript(has_rows);
  if (random_.chance(55)) return subscript;
  return subscript + one_of({" + 1", " - 1", " + d", " - d", " + 8", " - 33", " + w", " - w", " + w - 1", " + n"});
}

void NestGenerator::flat_accesses() {
  const char axis = fixed_axis(flat_size);
  const Cells first = bounded(sum_, {axis}, Role::Output, 9);
  const Cells second = random_.chance(50) ? first : bounded(sum_, {axis}, Role::Output, 9);
  const Cells source = random_.chance(50) ? overlapping(first, true) : bounded(sum_, {axis}, Role::Input, 9);
  const bool has_rows = random_.chance(60);
  const std::string subscript = flat_subscript(has_rows);
  const Action statements = [&] {
    for (int count = random_.pick({1, 1, 1, 2, 3}); count > 0; --count) {
      const Cells& written = random_.chance(70) ? first : second;
      const auto near = [&](const Cells& tensor) { return flat_cell(tensor, nearby(subscript, has_rows)); };
      const std::string target = count == 1 ? flat_cell(written, subscript) : near(written);
      const std::string a = near(random_.chance(50) ? source : first), b = near(random_.chance(60) ? source : second);
      guarded(one_of({"", "", "", "", "", "i != d", "i > 0", a + " > 2"}),
              [&] { line("$ = $;", {target, blend(a, b)}); });
    }
  };
  const Action nest = [&] {
    if (!has_rows) return count_up_or_down("i", one_of({"0", "0", "1"}), "n * h", statements);
    count_up_or_down("i", one_of({"0", "0", "1"}), "h", [&] {
      if (random_.chance(15)) line("$ = 3;", {flat_cell(second, one_of({"i * w", "i * w + n", "i"}))});
      const std::string begin = one_of({"0", "0", "0", "1", "i"}), end = one_of({"n", "n", "n", "i + 1", "n / 2"});
      count_up_or_down("j", begin, end, statements);
    });
  };
  through_pointers_ = random_.chance(40);
  const auto is_dense = [](const Cells& tensor) { return fill("&$ == &$ + 1", {tensor("1"), tensor("0")}); };
  guarded(through_pointers_ ? fill("$ && $ && $", {is_dense(first), is_dense(second), is_dense(source)}) : "",
          [&] { random_.chance(20) ? braces("for (int step = 0; step < 2; ++step)", nest) : nest(); });
}

// A stencil in place or from another grid, perhaps with the row or the column `k` as its pivot.
void NestGenerator::grid_accesses(const std::string& axes) {
  const Cells grid = bounded(sum_, axes, Role::Output, 9);
  const Cells source = random_.chance(50) ? overlapping(grid, false) : bounded(sum_, axes, Role::Input, 9);
  const bool has_pivot = random_.chance(50);
  const auto read = [&] {
    const std::string at = has_pivot ? one_of({"k, j", "k, j", "i, k", "i, k", "i, j", "k, k", "k - 1, j"})
                                     : one_of({"i, j", "i, j", "i - 1, j", "i, j - 1", "i + 1, j", "i, j + 1",
                                               "i - 1, j + 1", "h - 1 - i, j", "0, j", "i, 0", "i, n - 1"});
    return (random_.chance(has_pivot ? 85 : 50) ? grid : source)(at).text;
  };
  const Action statement = [&] {
    const std::string a = read(), b = read();
    line("$ = $;", {grid("i, j"), blend(grid("i, j").text, blend(a, b))});
  };
  const auto from = [&] { return has_pivot ? one_of({"1", "1", "k", "k + 1"}) : "1"; };
  const Action nest = [&] {
    const bool is_exchanged = random_.chance(20);
    count_up_or_down(is_exchanged ? "j" : "i", from(), is_exchanged ? "n - 1" : "h - 1", [&] {
      count_up_or_down(is_exchanged ? "i" : "j", from(), is_exchanged ? "h - 1" : "n - 1", statement);
    });
  };
  braces("if (h > 0 && n > 0)",
         [&] { has_pivot ? braces("for (T k = 1; k < std::min(h, n); k += 1 + k * 2)", nest) : nest(); });
}

// One variable that passes from trip to trip: as a reduction, or nearly.
void NestGenerator::carry(const std::string& name, const Value& cell, const Value& own) {
  const std::string comparison = one_of({"<", ">", "<=", ">="});
  const auto emit = [&](std::string pattern) {
    for (std::size_t at = 0; (at = pattern.find('@', at)) != std::string::npos;) pattern.replace(at, 1, name);
    for (std::size_t at = 0; (at = pattern.find('#', at)) != std::string::npos;) pattern.replace(at, 1, cell.text);
    line("$", {pattern});
  };
  guarded(one_of({"", "", "", "j % 3 != 1", cell.text + " != 2"}), [&] {
    choose({
        {5, [&] { emit(one_of({"@ += #;", "@ -= #;", "@ = # + @;", "@ += # > 1;", "++@;"})); }},
        {3, [&] { emit(one_of({"@ = std::min(@, #);", "@ = std::max(#, @);", "@ = @ > # ? @ : #;"})); }},
        {3, [&] { emit(fill("if (# $ @) @ = #, where = i * 300 + j;", {comparison})); }},
        {1, [&] { emit(fill("if (# $ @) @ = #, ++where;", {comparison})); }},
        {1, [&] { emit(fill("if (# $ @) where = j; @ = std::min(@, #);", {comparison})); }},
        {2,
         [&] {
           emit(one_of({"@ = #;", "@ = # - @;", "@ = std::max<V>(@ + #, 0);", "@ += #; @ = std::min<V>(@, 50);"}));
         }},
        {1, [&] { emit(fill("$ = @; @ += #;", {own})); }},
        {is_float(sum_) ? 0 : 3,
         [&] { emit(one_of({"@ ^= #;", "@ |= #;", "@ = V(u64(@) * (# | 1));", "@ = V(u64(@) * 3 + #);"})); }},
    });
  });
}

void NestGenerator::carried_values(const std::string& axes) {
  const Cells source = bounded(sum_, axes, Role::Input, 30), trace = bounded(sum_, axes, Role::Output, 9);
  const bool is_per_row = random_.chance(35);
  const Action declare = [&] {
    line("V a = V($), b = V($);", {one_of({"0", "q", "7"}), one_of({"0", "1", "p"})});
    line("T where = 5;");
  };
  if (!is_per_row) declare();
  count_up_or_down("i", "0", "h", [&] {
    if (is_per_row) declare();
    count_up_or_down("j", "0", "n", [&] {
      if (random_.chance(8)) line("if ($ == V(q)) $;", {source("i, j"), random_.pick({"break", "continue"})});
      carry("a", source("i, j"), trace("i, j"));
      if (random_.chance(40)) carry("b", source("i, n - 1 - j"), trace("i, j"));
      if (random_.chance(20)) line("$ += 1;", {trace("i, j")});
    });
    if (is_per_row) line("$ = mix(a, b, where);", {bounded(Type::U64, {axes[0]}, Role::Output, 9)("i")});
  });
  if (!is_per_row) line("result = mix(result, a, b, where);");
}

// Every row adds to the same small array, at its column or at a place that the data chooses.
void NestGenerator::shared_sums(const std::string& axes) {
  const Cells source = bounded(sum_, axes, Role::Input, 9);
  const Cells sums = bounded(sum_, {fixed_axis(2 * most_columns + 40)}, Role::Output, 9);
  const std::string place = one_of({"j", "j", "j + 1", "2 * j", "n - j", "i + j", "j + T(q + 5)", "0",
                                    fill("int($) + 9", {source("i, j")}), fill("int($) & 3", {source("i, j")})});
  const Value total = sums(place);
  const Cells weights =
      random_.chance(30) ? overlapping(sums, true) : bounded(sum_, tensors_[sums.tensor].axes, Role::Input, 9);
  count_up_or_down("i", "0", "h", [&] {
    count_up_or_down("j", "0", "n", [&] {
      const std::string term = one_of({source("i, j"), source("i, j"), "1", fill("($ > 0)", {weights("j")})});
      guarded(one_of({"", "", "", "i != j"}), [&] { line("$ $= $;", {total, random_.pick({"+", "+", "-"}), term}); });
      choose({
          {10, [] {}},
          {1, [&] { line("$ += 1;", {sums("j + 2")}); }},
          {1, [&] { line("$ = $;", {bounded(sum_, axes, Role::Output, 9)("i, j"), total}); }},
          {1, [&] { line("if ($ > 40) $ = 0;", {total, total}); }},
      });
    });
  });
}

// An array that each trip may fill before it reads, so that each can have its own.
void NestGenerator::scratch_array(const std::string& axes) {
  const Cells source = bounded(sum_, axes, Role::Input, 9), target = bounded(sum_, axes, Role::Output, 9);
  const int size = random_.pick({3, 20, 40});
  const bool is_outside = random_.chance(70);
  if (is_outside) line("V scratch[$] = {};", {size});
  count_up_or_down("i", "0", "h", [&] {
    if (!is_outside) line("V scratch[$] = {};", {size});
    const std::string end = fill("std::min<T>(n, $)", {one_of({size, size, size - 1, fill("i % $", {size})})});
    count_up_or_down("j", "0", end, [&] {
      guarded(one_of({"", "", "", source("i, j").text + " > 0"}), [&] { line("scratch[j] = $;", {source("i, j")}); });
    });
    count_up_or_down("j", "0", "n", [&] { line("$ = scratch[(j + i) % $];", {target("i, j"), size}); });
  });
  if (is_outside && random_.chance(30)) line("result = mix(result, scratch[1]);");
}

// Here the loop really is parallel.
void NestGenerator::directed_loop(const std::string& axes) {
  const Cells source = bounded(sum_, axes, Role::Input, 9), target = bounded(sum_, axes, Role::Output, 9);
  const Cells counts = bounded(Type::U32, {fixed_axis(4)}, Role::Output, 9);
  const bool has_sum = random_.chance(50), has_least = random_.chance(30), has_section = random_.chance(25);
  const std::string cell = source("i, j").text;
  line("V sum = V(q), least = 4, cell = 0, bias = V(p), bins[4] = {1, 2, 3, 4};");
  line(
      "#pragma omp $ private(cell)$$$$$$",
      {one_of({"parallel for", "parallel for", "parallel for simd"}), one_of({"", " collapse(2)"}),
       one_of({"", " firstprivate(bias)"}), one_of({"", " schedule(dynamic, 4)"}), has_sum ? " reduction(+ : sum)" : "",
       has_least ? " reduction(min : least)" : "", has_section ? " reduction(+ : bins[:4])" : ""});
  braces(one_of({"for (T i = 0; i < h; ++i)", "for (T i = 1; h > i; i += 2)", "for (i64 i = i64(h) - 1; i >= 0; --i)"}),
         [&] {
           braces(one_of({"for (T j = 0; j < n; j++)", "for (i32 j = 2; j <= i32(n) - 1; j = j + 3)"}), [&] {
             line("cell = $;", {blend(cell, "bias")});
             line("$ = cell;", {target("i, j")});
             if (has_sum) line("sum += $;", {cell});
             if (has_least) line("least = std::min(least, cell);");
             if (has_section) line("bins[int($) & 3] += 1;", {cell});
             if (random_.chance(75)) return;
             line("#pragma omp atomic");
             line("$ $= u32(j);", {counts(fill("int($) & 3", {cell})), random_.pick({"+", "-", "|", "^"})});
           });
         });
  line("result = mix(result, sum, least, bins[0], bins[1], bins[2], bins[3]);");
}

void NestGenerator::ordinary_loops() {
  sum_ = random_.pick({Type::F32, Type::F32, Type::F64, Type::U32, Type::U32, Type::I64, Type::U8, Type::U16});
  most_points_ = most_rows * most_columns;
  const std::string axes{chosen_axis(40, most_rows), chosen_axis(40, most_columns)};
  line("using T = $;", {random_.pick({Type::I32, Type::I32, Type::U32, Type::I64, Type::U64})});
  line("using V = $;", {sum_});
  line("const T h = T($), n = T($), d = T(q);", {extent(axes[0]), extent(axes[1])});
  line("const T w = T($);", {one_of({"n", "n", "n + T(p)", "n + T(q)", "n + 1", "n - 1", "q"})});
  for (int count = random_.pick({1, 2, 3}); count > 0; --count) {
    braces("", [&] {
      choose({
          {8, [&] { flat_accesses(); }},
          {4, [&] { grid_accesses(axes); }},
          {4, [&] { carried_values(axes); }},
          {3, [&] { shared_sums(axes); }},
          {1, [&] { scratch_array(axes); }},
          {2, [&] { directed_loop(axes); }},
      });
    });
  }
}

}  // namespace random_kernels
