// Conditional stores to a cell that was just loaded, and powers with a whole exponent.
#include "families.hpp"

namespace random_kernels {

void FamilyGenerator::conditional_update() {
  const Type type = cell_type();
  const int fields = random_.chance(25) ? random_.between(2, 4) : 0;
  const Cells target = fields == 0 ? output(type) : record_cells(type, 'I', fields, Role::Output);
  const Cells source = random_.chance(25) ? overlapping(target, false) : input(type);
  const bool is_twin = tensors_[source.tensor].overlaps.has_value();
  const std::string at = random_.pick<std::string>({"i", "i", "i", "ni - 1 - i", ""});
  for_each_index([&] {
    const std::string own = at.empty() ? permutation('I') + "(i)" : at;
    const auto cell_of = [&](const Cells& tensor) {
      return fields == 0 ? tensor(own) : tensor.field(own, random_.between(0, fields - 1));
    };
    const Value cell = cell_of(target), loaded = is_twin ? cell_of(source) : source("i");
    const bool is_repeated = random_.chance(25);
    braces(is_repeated ? fill("for (i32 t = 0; t < $; ++t)", {random_.pick({"3", "p"})}) : "", [&] {
      const Value offer =
          named(limited(arithmetic(loaded, is_repeated ? cast({"t", Type::I32, 6}, type) : literal(type))));
      const std::string test = fill("$ $ $", {offer, random_.pick({"<", ">", "<=", "!="}), cell});
      choose({
          {4, [&] { line("if ($) $ = $;", {test, cell, offer}); }},
          {3, [&] { line("$ = std::$($, $);", {cell, random_.pick({"min", "max"}), cell, offer}); }},
          {1, [&] { line("if ($) $ = $, $ = i;", {test, cell, offer, output(index_)("i")}); }},
          {1, [&] { braces(fill("if ($)", {test_of(cell)}), [&] { store(cell, arithmetic(cell, offer)); }); }},
          {1,
           [&] {
             // The cell may have changed since it was loaded, so to store the loaded value back would be wrong.
             const Value old = named(cell);
             line("if ($) $ = 5;", {test_of(offer), cell_of(target)});
             line("if ($ < $) $ = $;", {offer, old, cell, offer});
           }},
      });
    });
  });
}

// A power of at most 3 to the 12th is exact however it is multiplied out, and so is the inverse of a power of two.
void FamilyGenerator::power() {
  const Type type = random_.pick({Type::F32, Type::F64});
  const bool may_invert = random_.chance(30);
  const int lowest = may_invert ? -6 : 0;
  for_each_index([&] {
    const auto varying = [&](int count) { return fill("$ % $", {input(Type::U8)("i"), count}); };
    const std::string base = may_invert           ? fill("($ ? 2 : $)", {lane_test(), random_.pick({-2, -1, 1})})
                             : random_.chance(85) ? varying(7) + " - 3"
                                                  : "q % 4";
    std::string exponent;
    choose({
        {1, [&] { exponent = std::to_string(random_.between(0, 12)); }},
        {2, [&] { exponent = random_.pick({"p + 3", "i32(q + 5) % 13"}); }},
        {3, [&] { exponent = random_.chance(70) ? varying(13) : "i32(i % 13)"; }},
    });
    line("$ = $($($), $ + $) * $;", {output(type)("i"), type == Type::F32 ? "__builtin_powif" : "__builtin_powi", type,
                                     base, exponent, lowest, may_invert ? 64 : 1});
  });
}

void FamilyGenerator::updates() {
  choose({{2, [&] { conditional_update(); }}, {1, [&] { power(); }}});
}

}  // namespace random_kernels
