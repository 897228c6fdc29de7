// Plain loops, inside regions and outside any.
#include <algorithm>

#include "generator.hpp"

namespace random_kernels {
namespace {

constexpr int most_short_trips = 64;

}  // namespace

// The counter and the bound each have any type that holds the count.
void Generator::open_axis_loop(Variable& counter, bool from_start) {
  counter.type = random_.chance(75) ? random_.pick({Type::I64, Type::I32, Type::U32}) : Type{random_.between(1, 8)};
  counter.bound = largest_extent;
  std::string size = extent(counter.axis);
  if (size_of(counter.type) == 1) size = fill("std::min<i64>($, 100)", {size});
  if (random_.chance(30)) size = fill("$($)", {Type{random_.between(3, 8)}, size});
  const std::string name = counter.pattern, start = from_start ? "0" : below(8, 0);
  const std::string head = fill("for ($ $ =", {counter.type, name});
  choose({
      {12, [&] { line("$ $; $ < $; ++$) {", {head, start, name, size, name}); }},
      {2, [&] { line("$ $; $ < $; $ += $) {", {head, start, name, size, name, random_.between(2, 3)}); }},
      {1, [&] { line("$ 0; $ != $; ++$) {", {head, name, size, name}); }},
      {1, [&] { line("$ $; $-- > 0;) {", {head, size, name}); }},
      {is_signed(counter.type) ? 2 : 0, [&] { line("$ i64($) - 1; $ >= 0; --$) {", {head, size, name, name}); }},
  });
}

// Only the loop itself changes its counter, so every loop ends.
void Generator::loop() {
  const int trips = random_.pick({2, 3, 4, 5, 8});
  if (scope_.trips * trips > most_short_trips) return branch();
  const std::string name = fresh("t");
  Variable counter{.pattern = name, .bound = trips + 2.0, .uniform = true};
  const auto limit = [&] { return random_.chance(35) ? std::to_string(trips) : below(trips + 1, 1); };
  const auto outlive = [&] {
    line("i32 $ = 0;", {name});
    scope_.variables.push_back(counter);
  };
  bool tests_last = false;
  choose({
      {3, [&] { line("for (i32 $ = 0; $ < $; ++$) {", {name, name, limit(), name}); }},
      {2,
       [&] {
         counter.type = Type{random_.between(1, 8)};
         if (random_.chance(70)) return line("for ($ $ = 0; $ < $; ++$) {", {counter.type, name, name, limit(), name});
         line("for ($ $ = $; $-- > 0;) {", {counter.type, name, limit(), name});
       }},
      {2, [&] { line("for (i32 $ = -1; $ < $; ++$) {", {name, name, std::min(trips - 1, 2), name}); }},
      {2, [&] { line("for (i32 $ = $; $ >= 0; $ -= $) {", {name, limit(), name, name, random_.between(1, 2)}); }},
      {1, [&] { line("for (i32 $ = $; $ < $; ++$) {", {name, below(3, 0), name, limit(), name}); }},
      {3,
       [&] {
         outlive();
         line("while ($ < $ && $) {", {name, trips, condition(1)});
         line("  ++$;", {name});
       }},
      {1,
       [&] {
         outlive();
         line("for (;;) {");
         line("  if (++$ > $) break;", {name, limit()});
       }},
      {2,
       [&] {
         outlive();
         line("do {");
         tests_last = true;
       }},
      {free_axes().empty() ? 0 : 4,
       [&] {
         counter.axis = random_.pick(free_axes());
         open_axis_loop(counter, random_.chance(75));
       }},
  });
  nested([&] {
    scope_.variables.push_back(counter);
    scope_.can_break = scope_.can_continue = true;
    if (counter.axis == 0) scope_.trips *= trips;
    most_trips_ = std::max(most_trips_, scope_.trips);
    block();
  });
  line(tests_last ? fill("} while (++$ < $ && $);", {name, trips, condition(1)}) : "}");
}

// A loop that the kernel runs in order, so its iterations may depend on each other, and its arguments may overlap in
// any way. Most are short, since LLVM vectorizes only those.
void Generator::plain_loop() {
  const char axis = random_.pick({'I', 'J'});
  for (int count = random_.between(0, 2); count > 0; --count) declare(value(any_type(), 0), true);
  const std::size_t first_table = scope_.variables.size();
  if (random_.chance(60)) declare_array();
  const Variable table = scope_.variables.back();
  const bool has_table = scope_.variables.size() > first_table;

  Variable counter{.pattern = fresh("t"), .axis = axis};
  open_axis_loop(counter, random_.chance(90));
  nested([&] {
    scope_.variables.push_back(counter);
    scope_.can_break = scope_.can_continue = true;
    const Type type = any_type();
    const std::size_t output = add_tensor(type, {axis}, Tensor::Role::Output);
    const std::string t = counter.pattern, name = tensors_[output].name;
    if (random_.chance(40)) scope_.variables.push_back(overlapping_input(output, t, true));
    if (random_.chance(25)) {
      const std::string other = fill("i64($) + $", {t, random_.pick({-17, -4, -1, 1, 2, 8})});
      scope_.variables.push_back({.pattern = fill("$($)", {name, other}),
                                  .type = type,
                                  .guard = fill("$ >= 0 && $ < $", {other, other, extent(axis)}),
                                  .writable = true,
                                  .is_cell = true});
    }
    const Variable cell{.pattern = fill("$($)", {name, t}), .type = type, .writable = true, .is_cell = true};
    scope_.variables.push_back(cell);
    for (budget_ = random_.pick({0, 0, 0, 1, 1, 2, 4}); budget_ > 0;) statement();
    if (random_.chance(30)) assign([](const Variable& each) { return is_assignable(each) && !each.is_cell; });
    const Value other = has_table ? cast(read(place_of(table, 0)), type) : value(type, 1);
    line("$ = $;", {cell.pattern, limited(arithmetic(leaf(type, 0), other))});
  });
  line("}");
}

}  // namespace random_kernels
