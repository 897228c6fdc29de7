// Indices that come from data. A scatter goes through a permutation, so no two iterations write one cell.
#include "families.hpp"
#include "support/text.hpp"

namespace random_kernels {

// A local that is an index of `axis` whenever `guard` holds.
std::string FamilyGenerator::gathered_index(char axis, std::string& guard) {
  const int kind = random_.between(0, 99);
  if (kind < 45) {
    const Type type = random_.chance(70) ? index_type() : random_.pick({Type::U8, Type::I16, Type::U16});
    return named(index_cells(type, "I", Role::Indices, axis)("i")).text;
  }
  const std::string size = extent(axis);
  const Type type = index_type();
  if (kind < 75) {
    const Value index = named(index_cells(type, "I", Role::WildIndices, axis)("i"));
    guard += guard.empty() ? "" : " && ";
    guard +=
        random_.chance(50) ? fill("$ >= 0 && $ < $", {index, index, size}) : fill("u64($) < u64($)", {index, size});
    return index.text;
  }
  const Value source = input(integer_type())("i");
  const char* pattern = random_.pick({"$(u32($) % u32($))", "$(std::clamp<i64>($, 0, $ - 1))"});
  return named({fill(pattern, {type, source, size}), type, bound_of(type)}).text;
}

void FamilyGenerator::gather() {
  for_each_index([&] {
    const Type type = cell_type();
    const int rank = random_.pick({1, 1, 1, 2, 2, 3});
    std::string axes, guard;
    std::vector<std::string> subscripts;
    while (std::ssize(axes) < rank) {
      const char axis = table_axis(rank == 1 ? random_.pick({1, 16}) : 128 * rank);
      if (axes.find(axis) != std::string::npos) continue;
      axes += axis;
      subscripts.push_back(rank > 1 && random_.chance(15) ? fill("(q + 5) % $", {extent(axis)})
                                                          : gathered_index(axis, guard));
    }
    const std::string at = vcc::join(subscripts, ", ");
    std::vector<Value> loaded;
    choose({
        {2, [&] { loaded = {input(type, axes)(at)}; }},
        {2,
         [&] {
           axes.back() = derived_axis({.base = axes.back(), .plus = 1});
           const Cells table = input(type, axes);
           loaded = {table(at), table(at + " + 1")};
         }},
        {rank == 1 ? 3 : 0,
         [&] {
           const int fields = field_count();
           const Cells table = record_cells(type, axes[0], fields, Role::Input);
           for (const int field : some_fields(fields)) loaded.push_back(table.field(at, field));
         }},
        {rank == 2 ? 2 : 0,
         [&] {
           const Cells table = input(type, axes + 'C');
           for (const int field : some_fields(channels)) loaded.push_back(table.field(at, field));
         }},
    });
    const Value item = combined(loaded, type), cell = output(type)("i");
    if (guard.empty()) return store(cell, item);
    if (random_.chance(50)) return store(cell, read({item.text, type, item.bound, guard}));
    braces(fill("if ($)", {guard}), [&] { store(cell, item); });
  });
}

void FamilyGenerator::scatter() {
  for_each_index([&] {
    const Type type = cell_type();
    const Value item = named(input(type)("i"));
    std::string guard = random_.chance(35) ? "at < ni" : "";
    const std::string astray = guard.empty() ? "" : fill(" + (($ & 5) << 28)", {input(Type::U8)("i")});
    line("const $ at = $(i)$;", {index_type(), permutation('I'), astray});
    const int width = random_.between(2, 7);
    const auto rows_of = [&](int length) { return derived_axis({.base = 'I', .plus = length - 1, .over = length}); };
    std::vector<Value> targets;
    choose({
        {3, [&] { targets = {output(type)("at")}; }},
        {1,
         [&] {
           targets = {output(type, {rows_of(width), fixed_axis(width)})(fill("at / $, at % $", {width, width}))};
         }},
        {1,
         [&] {
           const char axis = table_axis(512);
           targets = {output(type, {axis, 'I'})(gathered_index(axis, guard) + ", at")};
         }},
        {has_rows_ ? 0 : 1,
         [&] {
           const Cells target = output(type, {rows_of(3 * width), fixed_axis(width), 'C'});
           targets = {target(fill("at / $, at / 3 % $, at % 3", {3 * width, width}))};
         }},
        {3,
         [&] {
           const Cells target = record_cells(type, 'I', width, Role::Output);
           for (const int field : some_fields(width)) targets.push_back(target.field("at", field));
         }},
    });
    braces(guard.empty() ? "" : fill("if ($)", {guard}), [&] {
      for (const Value& cell : targets) store(cell, arithmetic(item, random_.chance(30) ? cell : literal(type)));
    });
  });
}

// Small enough to be kept in a few registers, and looked up by a shuffle.
void FamilyGenerator::small_table() {
  const Type type = cell_type();
  const int size = random_.chance(60) ? random_.pick({2, 4, 8, 16, 32, 64}) : random_.between(2, 64);
  const char axis = fixed_axis(size);
  const std::string name = fresh("table");
  std::string entry = name + "[$]";
  const auto constant = [&](const char* specifiers) {
    std::string entries;
    for (int count = 0; count < size; ++count) entries += literal(type).text + ", ";
    return fill("$ $ $[$] = {$};", {specifiers, type, name, size, entries});
  };
  const auto compute = [&] {
    line("$ $[$];", {type, name, size});
    braces(fill("for (i32 t = 0; t < $; ++t)", {size}),
           [&] { store({name + "[t]", type, 0}, combined({{"t", Type::I32, 64}, leaf(type, -2, false)}, type)); });
  };
  bool is_per_lane = false;
  choose({
      {2, [&] { helpers_ += constant("constexpr") + '\n'; }},
      {2, [&] { line("$", {constant(random_.pick({"const", "static constexpr"}))}); }},
      {2, compute},
      {2, [&] { is_per_lane = true; }},
      {2, [&] { entry = input(type, {axis})("$").text; }},
  });
  for_each_index([&] {
    if (is_per_lane) compute();
    std::vector<Value> loaded;
    for (int count = random_.between(1, 2); count > 0; --count) {
      std::string guard;
      const std::string index = random_.chance(50) ? below(size, 0) : gathered_index(axis, guard);
      loaded.push_back(read({fill(entry, {index}), type, bound_of(type), guard}));
    }
    store(output(type)("i"), combined(loaded, type));
  });
}

void FamilyGenerator::gathers() {
  choose({{5, [&] { gather(); }}, {2, [&] { scatter(); }}, {3, [&] { small_table(); }}});
}

}  // namespace random_kernels
