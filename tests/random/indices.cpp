// Indices that repeat or wrap around within a vector, by a constant or by a period that is known only at run time.
#include "families.hpp"

namespace random_kernels {
namespace {

constexpr int longest_period = 128;

struct DividedIndex {
  const char* text;
  DerivedAxis axis;  // just long enough
};

constexpr DerivedAxis of_i(int times, int plus, int over) {
  return {.base = 'I', .times = times, .plus = plus, .over = over};
}

constexpr std::array<DividedIndex, 12> divided_indices{{
    {"i / 2", of_i(1, 1, 2)},
    {"i >> 1", of_i(1, 1, 2)},
    {"(i + 1) / 2", of_i(1, 2, 2)},
    {"(i32(i) - 1) / 2", of_i(1, 1, 2)},  // rounds -1 up
    {"(i64(i) - 1) / 2", of_i(1, 1, 2)},
    {"(ni - 1 - i) / 2", of_i(1, 1, 2)},
    {"i / 3", of_i(1, 2, 3)},
    {"i / 4", of_i(1, 3, 4)},
    {"i % 3", of_i(0, 3, 1)},
    {"i & 1", of_i(0, 2, 1)},
    {"i / 2 * 2", of_i(1, 0, 1)},
    {"i / 2 * 2 + 1", of_i(1, 1, 1)},
}};

}  // namespace

void FamilyGenerator::divided_loads() {
  for_each_index([&] {
    const Type type = cell_type();
    std::vector<Value> loaded;
    for (int count = random_.between(1, 3); count > 0; --count) {
      const DividedIndex index = random_.pick(divided_indices);
      const char axis = derived_axis(index.axis);
      if (random_.chance(65)) {
        loaded.push_back(input(random_.chance(75) ? type : cell_type(), {axis})(index.text));
        continue;
      }
      const int fields = random_.between(2, 4);
      const Cells source = record_cells(type, axis, fields, Role::Input);
      if (random_.chance(25)) loaded.push_back(source.field(index.text, fill("i % $", {fields})));
      for (const int field : some_fields(fields)) loaded.push_back(source.field(index.text, field));
    }
    store(output(type)("i"), combined(loaded, type));
  });
}

void FamilyGenerator::divided_stores() {
  const Type type = cell_type();
  const int divisor = random_.between(2, 4);
  const char axis = derived_axis(of_i(1, divisor - 1, divisor));
  const std::string quotient = fill("i / $", {divisor}), remainder = fill("i % $", {divisor});
  for_each_index([&] {
    const Value item = input(type)("i");
    choose({
        {1, [&] { store(record_cells(type, axis, divisor, Role::Output).field(quotient, remainder), item); }},
        {1, [&] { store(output(type, {fixed_axis(divisor), axis})(fill("$, $", {remainder, quotient})), item); }},
        {1, [&] { store(output(type, {derived_axis(of_i(1, 1, 1))})("i / 2 * 2 + 1 - (i & 1)"), item); }},
        {1,
         [&] {
           braces(fill("if ($ == $)", {remainder, random_.between(0, divisor - 1)}),
                  [&] { store(output(type, {axis})(quotient), item); });
         }},
    });
  });
}

void FamilyGenerator::periodic_accesses() {
  const Type type = cell_type();
  const bool is_power_of_two = random_.chance(50);
  const char* period = is_power_of_two ? random_.pick({"1 << (q & 7)", "1 << (p & 3)"})
                                       : random_.pick({"q + 6", "p + 4", "ni % 100 + 1"});
  line("const $ n = $, h = $;", {index_, extent('I'), period});
  const std::string phase = is_power_of_two && random_.chance(75) ? "(i & (h - 1))" : "(i % h)";
  for_each_index([&] {
    std::vector<Value> loaded;
    // Where h is no power of two, the mask is no remainder, but is still at most i.
    for (int count = random_.between(1, 2); count > 0; --count)
      loaded.push_back(input(type)(random_.pick<std::string>(
          {phase, phase, "i & (h - 1)", "i - " + phase, "i / h", "(i + 1) % n", "(i + n - 1) % n", "(i + h) % n"})));
    const Value item = named(combined(loaded, type));
    const auto padded = [&](int times) { return output(type, {derived_axis(of_i(times, longest_period, 1))}); };
    choose({
        {3, [&] { store(output(type)("i"), item); }},
        {2, [&] { store(output(type)(random_.pick({"(i + 1) % n", "(i + h) % n"})), item); }},
        {1, [&] { store(padded(1)(fill("i - $ + (i + 1) % h", {phase})), item); }},
        {1, [&] { store(padded(1)(fill("$ * ((n + h - 1) / h) + i / h", {phase})), item); }},
        {3,
         [&] {
           // A butterfly, as in a Fourier transform or a bitonic sort.
           const Cells target = padded(2);
           line("const $ low = (i - $) * 2 + $;", {index_, phase, phase});
           const Value low = named(target("low")), high = named(target("low + h"));
           store(target("low"), arithmetic(high, item));
           store(target("low + h"), arithmetic(low, item));
         }},
    });
  });
}

void FamilyGenerator::indices() {
  choose({{4, [&] { divided_loads(); }}, {1, [&] { divided_stores(); }}, {4, [&] { periodic_accesses(); }}});
}

}  // namespace random_kernels
