// Loops that append to lists or keep running sums, and their near misses, whose trips depend on each other in more than
// the list's length.
#include "families.hpp"

namespace random_kernels {

struct FamilyGenerator::AppendPlan {
  enum class Hazard { None, ReadsLength, ReadsLast, AppendsTwice, StopsWhenFull, Overlaps };
  enum class Second { None, SamePosition, OwnLength };

  Type type;
  Hazard hazard;
  Second second;
  int capacity;  // of lists that may fill up
  // In these patterns, `$` stands for the position.
  std::string list = {};
  std::string second_list = {};

  int appends_per_trip() const { return hazard == Hazard::AppendsTwice ? 2 : 1; }
};

FamilyGenerator::AppendPlan FamilyGenerator::plan_appends() {
  using Hazard = AppendPlan::Hazard;
  return {.type = cell_type(),
          .hazard = random_.chance(55) ? Hazard::None : Hazard{random_.between(1, 5)},
          .second = random_.chance(50) ? AppendPlan::Second::None : AppendPlan::Second{random_.between(1, 2)},
          .capacity = random_.between(1, 20)};
}

// Leaves the lengths of the lists in `n` and `second_n`. The second list holds numbers of trips.
void FamilyGenerator::append_loop(const AppendPlan& plan, const std::string& trips, const Value& item) {
  using Hazard = AppendPlan::Hazard;
  using Second = AppendPlan::Second;
  const auto at = [&](const char* position) { return fill(plan.list, {position}); };
  // A length that grows without a store leaves a gap, which in a local list would have no value.
  const bool in_tensor = !plan.list.starts_with("list");
  line("$ n = 0, second_n = 0;", {index_type()});
  braces(fill("for ($ t = 0; t < $; ++t)", {index_type(), trips}), [&] {
    const Value loaded = named(item);
    const Value kept = named(limited(random_.chance(50) ? loaded : arithmetic(loaded, leaf(plan.type, -2))));
    std::string test = test_of(loaded);
    if (plan.hazard == Hazard::ReadsLength) test += random_.pick({" && n * 2 <= t", " || n % 4 == 1"});
    if (plan.hazard == Hazard::ReadsLast)
      test = fill("n == 0 || $ $ $", {at("n - 1"), random_.pick({"!=", "<"}), loaded});
    const bool adds_test =
        in_tensor && plan.hazard == Hazard::None && plan.second != Second::OwnLength && random_.chance(50);
    line("const int is_kept = $;", {test});
    braces("if (is_kept)", [&] {
      if (plan.second == Second::SamePosition) line("$ = t;", {fill(plan.second_list, {"n"})});
      line("$ = $;", {at(adds_test ? "n" : "n++"), kept});
    });
    if (adds_test) line("n += $;", {random_.chance(70) ? "is_kept" : fill("is_kept || ($)", {test_of(kept)})});
    if (plan.second == Second::OwnLength)
      line("$ $ = t;",
           {random_.chance(50) ? "else" : fill("if ($)", {test_of(kept)}), fill(plan.second_list, {"second_n++"})});
    if (plan.hazard == Hazard::AppendsTwice) line("if ($) $ = $;", {test_of(kept), at("n++"), loaded});
    if (plan.hazard == Hazard::StopsWhenFull) line("if (n == $) break;", {plan.capacity});
  });
  if (plan.second == Second::SamePosition && plan.hazard != Hazard::AppendsTwice) line("second_n = n;");
}

void FamilyGenerator::append_to_locals() {
  AppendPlan plan = plan_appends();
  plan.list = "list[$]";
  plan.second_list = "second[$]";
  const int trips = random_.pick({4, 8, 9, 16, 27, 40}), room = trips * plan.appends_per_trip();
  const Cells source = input(plan.type, {derived_axis({.base = 'I', .plus = trips - 1})});
  for_each_index([&] {
    line("$ list[$];", {plan.type, plan.hazard == AppendPlan::Hazard::StopsWhenFull ? plan.capacity : room});
    line("i32 second[$];", {room});
    const std::string count =
        random_.chance(60) ? std::to_string(trips) : named({below(trips + 1, 0), Type::I32, 0}).text;
    append_loop(plan, count, source("i + t"));
    const Value total{"total", Type::U64, 0};
    line("u64 total = n;");
    braces("for (i64 t = 0; t < n; ++t)", [&] { accumulate(total, {"list[t]", plan.type, bound_of(plan.type)}); });
    braces("for (i64 t = 0; t < second_n; ++t)", [&] { accumulate(total, {"second[t]", Type::I32, 64}); });
    store(output(Type::U64)("i"), total);
  });
}

// In a region each iteration has a row to itself, which an input may share but not straddle.
void FamilyGenerator::append_to_tensors(bool in_region) {
  using Hazard = AppendPlan::Hazard;
  has_rows_ = false;
  AppendPlan plan = plan_appends();
  const char axis = in_region ? 'J' : 'I';
  const std::string outer = in_region ? "I" : "", row = in_region ? "i, " : "";
  const char room = derived_axis({.base = axis, .times = plan.appends_per_trip()});
  const Cells list =
      output(plan.type, outer + (plan.hazard == Hazard::StopsWhenFull ? fixed_axis(plan.capacity) : room));
  const Cells source = plan.hazard != Hazard::Overlaps ? input(plan.type, outer + axis)
                       : random_.chance(30)            ? list
                                                       : overlapping(list, !in_region);
  plan.list = list(row + '$').text;
  if (plan.second != AppendPlan::Second::None) plan.second_list = output(cell_type(), outer + room)(row + '$').text;
  const Action append = [&] {
    append_loop(plan, extent(axis), source(row + 't'));
    if (random_.chance(30)) line("if (n > 0) $ = 7;", {list(row + "n - 1")});
    if (random_.chance(85)) line("$ = mix(result, n, second_n);", {in_region ? output(Type::U32)("i").text : "result"});
  };
  in_region ? for_each_index(append) : append();
}

// The order of the entries is open, so the kernel adds up their hashes, and then clears them.
void FamilyGenerator::append_atomically() {
  has_rows_ = false;
  const Value count = output(index_type(), "C")(0);
  const Cells list = output(cell_type());
  const std::optional<Cells> second = random_.chance(40) ? std::optional(output(Type::I32)) : std::nullopt;
  line("$ = 0;", {count});
  for_each_index([&] {
    const Value item = named(input(list.type)("i"));
    braces(random_.chance(80) ? fill("if ($)", {test_of(item)}) : "", [&] {
      const Value ticket{fill("vcc::atomic_add($, 1)", {count}), count.type, count.bound};
      const Value position = second ? named(ticket) : ticket;
      store(list(position), item);
      if (second) line("$ = i;", {(*second)(position)});
    });
  });
  braces(fill("for (i64 t = 0; t < $; ++t)", {count}), [&] {
    line("const u64 hash = mix($, $);", {list("t"), second ? (*second)("t").text : "1"});
    line("result += hash * (hash + 1);");
    line("$ = 0;", {list("t")});
    if (second) line("$ = 0;", {(*second)("t")});
  });
}

// Stores a running sum in a plain loop: in place or not, and perhaps where the next trip reads.
void FamilyGenerator::running_sums() {
  has_rows_ = false;
  const Cells sums = output(random_.pick({Type::U32, Type::U32, Type::U64, Type::U16}));
  const Cells terms = random_.chance(30) ? sums : random_.chance(50) ? overlapping(sums, true) : input(integer_type());
  line("$ sum = q;", {random_.pick({Type::U32, Type::U64})});
  braces(fill("for ($ t = 1; t < $; ++t)", {index_type(), extent('I')}), [&] {
    const Value term = named(terms(random_.pick({"t", "t", "t", "t - 1"})));
    const bool is_inclusive = random_.chance(50);
    const std::string add =
        fill("sum += $;", {random_.chance(75) ? term.text : fill(random_.chance(50) ? "$ > 2" : "$ ^ sum", {term})});
    if (is_inclusive) line("$", {add});
    line("$$ = sum;", {random_.chance(25) ? fill("if ($) ", {test_of(term)}) : "",
                       sums(random_.pick({"t", "t", "t", "t - 1", "t / 2"}))});
    if (!is_inclusive) line("$", {add});
  });
  line("result = mix(result, sum);");
}

// A scan of the library's, or the same numbers from one counter in any order.
void FamilyGenerator::scanned() {
  has_rows_ = false;
  const Cells terms = input(cell_type());
  const std::string term = fill("u32($)", {test_of(terms("i"))}) + random_.pick({"", "", " * 3"});
  if (random_.chance(60))
    return line("result += vcc::prefix_sum($, [&](i64 i) { return $; }, [&](i64 i, u32 at) { if ($) $ = $; });",
                {extent('I'), term, random_.chance(70) ? term : "true",
                 output(terms.type, {derived_axis({.base = 'I', .times = 3, .plus = 1})})("at"), terms("i")});
  const Value count = output(Type::U32, "C")(0);
  const Cells marks = output(Type::U32, {derived_axis({.base = 'I', .times = 3})});
  line("$ = 0;", {count});
  for_each_index([&] {
    line("const u32 size = $, first = vcc::atomic_add($, size);", {term, count});
    line("for (u32 t = 0; t < size; ++t) $ += 1;", {marks("first + t")});
  });
}

void FamilyGenerator::appends() {
  choose({
      {3, [&] { append_to_locals(); }},
      {2, [&] { append_to_tensors(true); }},
      {4, [&] { append_to_tensors(false); }},
      {2, [&] { append_atomically(); }},
      {3, [&] { running_sums(); }},
      {3, [&] { scanned(); }},
  });
}

}  // namespace random_kernels
