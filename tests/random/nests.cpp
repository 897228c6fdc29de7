// What the loop nests share: their axes, and the spellings of a parallel loop, a condition and a sum.
#include "nests.hpp"

#include "support/text.hpp"

namespace random_kernels {

char NestGenerator::chosen_axis(int least, int most) { return derived_axis({.least = least, .most = most}); }

// Another axis, since a tensor cannot have one axis twice. Each `copy` is a different one.
char NestGenerator::same_size(char axis, int copy) {
  return derived_axis({.base = axis, .times = copy + 1, .plus = 1, .over = copy + 1});
}

Cells NestGenerator::bounded(Type type, const std::string& axes, Role role, int limit) {
  Cells made = cells(type, axes, role);
  tensors_[made.tensor].limit = limit;
  return made;
}

void NestGenerator::parallel(const std::vector<Count>& counts, const Action& body) {
  const Type type = random_.chance(75) ? Type::I64 : Type::I32;
  std::vector<std::string> sizes, parameters;
  for (const Count& each : counts) {
    sizes.push_back(each.count);
    parameters.push_back(fill("$ $", {type, each.index}));
  }
  braces(fill("vcc::parallel_for($, [&]($)", {vcc::join(sizes, ", "), vcc::join(parameters, ", ")}), body, ");");
}

// Usually one parallel loop, and otherwise one inside another.
void NestGenerator::parallel_nest(const std::vector<Count>& counts, const Action& body) {
  if (counts.size() == 1 || (counts.size() <= 3 && random_.chance(85))) return parallel(counts, body);
  parallel({counts.front()}, [&] { parallel_nest({counts.begin() + 1, counts.end()}, body); });
}

// With a `jump`, nothing may follow the body.
void NestGenerator::guarded(const std::string& condition, const Action& body, const char* jump) {
  if (condition.empty()) return body();
  if (jump == nullptr || random_.chance(50)) return braces(fill("if ($)", {condition}), body);
  line("if (!($)) $;", {condition, jump});
  body();
}

void NestGenerator::plain_loops(const std::vector<Loop>& loops, const Action& body, std::size_t depth) {
  if (depth == loops.size()) return body();
  const Loop& loop = loops[depth];
  const Action trip = [&] {
    if (!loop.local.empty()) line("$", {loop.local});
    guarded(loop.condition, [&] { plain_loops(loops, body, depth + 1); }, loop.unrolled == 0 ? "continue" : nullptr);
  };
  for (int number = 0; number < loop.unrolled; ++number) {
    braces("", [&] {
      line("const i64 $ = $;", {loop.counter, number});
      trip();
    });
  }
  if (loop.unrolled != 0) return;
  const Type type = random_.pick({Type::I64, Type::I64, Type::I32, Type::U32, Type::U64});
  const std::string& name = loop.counter;
  const std::string begin = fill("$($)", {type, loop.begin}), end = fill("$($)", {type, loop.end});
  if (random_.chance(6)) return braces(fill("for ($ $ = $; $-- > $;)", {type, name, end, name, begin}), trip);
  braces(fill("for ($ $ = $; $ < $; ++$)", {type, name, begin, name, end, name}), trip);
}

void NestGenerator::reductions(const Terms& terms, const std::string& opening, std::size_t depth) {
  if (depth == terms.loops.size()) return line("$ $;", {opening, terms.term});
  const Loop& loop = terms.loops[depth];
  const bool is_shifted = loop.begin != "0";
  const std::string count = is_shifted ? fill("$ - ($)", {loop.end, loop.begin}) : loop.end;
  const Action trip = [&] {
    if (is_shifted) line("const i64 $ = $ + step;", {loop.counter, loop.begin});
    if (!loop.local.empty()) line("$", {loop.local});
    if (!loop.condition.empty()) line("if (!($)) return 0;", {loop.condition});
    reductions(terms, "return", depth + 1);
  };
  braces(fill("$ vcc::reduce_sum($, [&](i64 $) -> $", {opening, count, is_shifted ? "step" : loop.counter, sum_}), trip,
         ");");
}

void NestGenerator::add_terms(const std::string& total, const char* operation, const Terms& terms) {
  if (random_.chance(35)) return reductions(terms, fill("$ $=", {total, operation}));
  Terms plain = terms;
  if (std::string& condition = plain.loops.back().condition; !condition.empty() && random_.chance(25)) {
    plain.term = fill("($ ? $ : 0)", {condition, plain.term});
    condition.clear();
  }
  plain_loops(plain.loops, [&] {
    if (random_.chance(85)) return line("$ $= $;", {total, operation, plain.term});
    line("$ = $ $ ($);", {total, total, operation, plain.term});
  });
}

Kernel NestGenerator::nest_of(Family family) {
  line("u64 result = 0;");
  if (family == Family::Products) products();
  if (family == Family::NestedLoops) nested_loops();
  if (family == Family::Pipelines) pipelines();
  if (family == Family::Columns) columns();
  if (family == Family::PlainLoops) ordinary_loops();
  line("return result;");
  Kernel kernel = end_kernel(most_points_);
  kernel.derived_axes = derived_axes_;
  return kernel;
}

}  // namespace random_kernels
