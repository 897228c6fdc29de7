// Small values, which the calling convention packs into integers and short vectors that the compiler must take apart.
#include <algorithm>
#include <utility>

#include "families.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

// `blend` returns members of at most stored_float, and each change may then add `most_terms` loaded values.
constexpr int most_changes = 4;
constexpr int most_terms = 8;
constexpr double largest_member = stored_float + most_changes * most_terms * largest_input;
static_assert(2 * largest_member * largest_member <= exact_float, "a complex product must be exact");

}  // namespace

struct FamilyGenerator::SmallValue {
  std::string name;
  std::vector<Type> types = {};
  std::vector<std::string> accessors = {};
  bool has_operators = false;

  int size() const { return static_cast<int>(types.size()); }
  bool is_homogeneous() const { return std::ranges::count(types, types[0]) == size(); }
  Value member(const std::string& whole, int number, double float_bound = largest_member) const {
    const Type type = types[number];
    return {whole + accessors[number], type, is_float(type) ? float_bound : bound_of(type)};
  }
  std::string made_of(const std::function<Value(int)>& part) const {
    std::vector<std::string> parts(types.size());
    for (int number = 0; number < size(); ++number) parts[number] = part(number).text;
    return fill("${$}", {name, vcc::join(parts, ", ")});
  }
};

FamilyGenerator::SmallValue FamilyGenerator::define_small_value() {
  SmallValue kind{fresh("Small")};
  const auto alike = [&](Type type, int count) { kind.types.assign(static_cast<std::size_t>(count), type); };
  const auto numbered = [&](const char* pattern) {
    for (int number = 0; number < kind.size(); ++number) kind.accessors.push_back(fill(pattern, {number}));
  };
  const auto alias = [&](const std::string& meaning) { helpers_ += fill("using $ = $;\n", {kind.name, meaning}); };
  choose({
      {7,
       [&] {
         choose({
             {4, [&] { alike(Type::F32, random_.between(2, 4)); }},
             {1, [&] { alike(Type::F64, 2); }},
             {1, [&] { alike(Type::I32, 2); }},
             {1, [&] { alike(Type::U8, 3); }},
             {3,
              [&] {
                for (int count = random_.between(2, 4); count > 0; --count)
                  kind.types.push_back(Type{random_.between(1, 10)});
              }},
         });
         numbered(".m$");
         helpers_ += fill("struct $ {", {kind.name});
         for (int number = 0; number < kind.size(); ++number) helpers_ += fill(" $ m$;", {kind.types[number], number});
         helpers_ += " };\n";
       }},
      {2,
       [&] {
         kind.types = {cell_type(), cell_type()};
         kind.accessors = {".first", ".second"};
         alias(fill("std::pair<$, $>", {kind.types[0], kind.types[1]}));
       }},
      {2,
       [&] {
         const Type type = cell_type();
         alike(type, random_.between(2, 4));
         numbered("[$]");
         alias(fill("std::array<$, $>", {type, kind.size()}));
       }},
      {3,
       [&] {
         alike(random_.pick({Type::F32, Type::F32, Type::F64}), 2);
         kind.accessors = {".real()", ".imag()"};
         kind.has_operators = true;
         alias(fill("std::complex<$>", {kind.types[0]}));
       }},
      {3,
       [&] {
         // Signed elements could overflow.
         const Type type = random_.pick({Type::F32, Type::F32, Type::F64, Type::U8, Type::U16, Type::U32, Type::U64});
         const int bytes = size_of(type) == 8 ? 16 : random_.pick({8, 16});
         alike(type, bytes / size_of(type));
         numbered("[$]");
         kind.has_operators = true;
         alias(fill("$ __attribute__((vector_size($)))", {type, bytes}));
       }},
  });
  return kind;
}

// `add` is associative and commutative. `blend` is neither, and brings its result back within stored_float.
void FamilyGenerator::define_operations(const SmallValue& kind) {
  const auto head = [&](const char* function) {
    return fill("$ $($ a, $ b)",
                {kind.name, function, kind.name, fill(random_.pick({"$", "$", "const $&"}), {kind.name})});
  };
  const auto sum = [&](int number) -> Value {
    const Value left = kind.member("a", number), right = kind.member("b", number);
    const Type wide = is_float(left.type) ? left.type : size_of(left.type) == 8 ? Type::U64 : Type::U32;
    return {fill("$($($) + $($))", {left.type, wide, left, wide, right}), left.type, 0};
  };
  define_helper(head("add"), {}, std::nullopt,
                [&] { line("return $;", {kind.has_operators ? "a + b" : kind.made_of(sum)}); });

  const auto cut = [&](const std::string& whole, double bound) {
    return kind.made_of([&](int number) { return limited(kind.member(whole, number, bound)); });
  };
  define_helper(head("blend"), {}, std::nullopt, [&] {
    if (random_.chance(40)) line("if ($) return $;", {test_of(kind.member("a", 0)), cut("b", largest_member)});
    if (kind.has_operators && random_.chance(80)) {
      line("const $ c = a $ b;", {kind.name, random_.pick({"+", "-", "*", "*"})});
      return line("return $;", {cut("c", 2 * largest_member * largest_member)});
    }
    const int turn = random_.between(0, 1);
    line("return $;", {kind.made_of([&](int number) {
           const Value own = kind.member("a", number);
           return limited(combined({own, kind.member("b", (number + turn) % kind.size())}, own.type));
         })});
  });
}

void FamilyGenerator::define_load(const SmallValue& kind) {
  std::optional<Cells> whole;
  if (kind.is_homogeneous() && (kind.size() > 4 || random_.chance(60)))
    whole = record_cells(kind.types[0], 'I', kind.size(), Role::Input);
  const auto part = [&](int number) { return whole ? whole->field("at", number) : input(kind.types[number])("at"); };
  line("const auto load = [&]($ at) { return $; };", {index_, kind.made_of(part)});
}

void FamilyGenerator::change_small_values(const SmallValue& kind) {
  const auto test = [&] {
    return random_.chance(60) ? test_of(kind.member("w", random_.between(0, kind.size() - 1))) : lane_test();
  };
  const auto trips = [&] { return random_.chance(40) ? std::to_string(random_.between(2, 5)) : below(most_terms, 0); };
  choose({
      {2, [&] { line("v = blend(v, w);"); }},
      {2, [&] { line("if ($) v = blend(w, v); else w = blend(v, v);", {test()}); }},
      {1, [&] { line("v = $ ? v : w;", {test()}); }},
      {1, [&] { line("if ($) std::swap(v, w);", {test()}); }},
      {2, [&] { line("for (i32 t = 0; t < $; ++t) v = add(v, load((i + t) % ni));", {trips()}); }},
      {2, [&] { line("for (i32 t = 0; t < $ && $; ++t) w = blend(w, v);", {trips(), test()}); }},
      {1,
       [&] {
         line("v = add(v, vcc::reduce($, ${}, [](auto a, auto b) { return add(a, b); },", {trips(), kind.name});
         line("                       [&](i64 t) { return load((i + t) % ni); }));");
       }},
      {3,
       [&] {
         braces("", [&] {
           const int size = random_.between(2, 5);
           line("$ kept[$] = {v, w};", {kind.name, size});
           line("kept[$] = blend(v, w);", {index_below(size, 0)});
           line("v = kept[$];", {below(size, 0)});
         });
       }},
  });
}

void FamilyGenerator::small_values() {
  // Two shapes of one kernel may have the same type, and their operations must not clash.
  const std::string space = fresh("values");
  helpers_ += fill("namespace $ {\n", {space});
  const SmallValue kind = define_small_value();
  define_operations(kind);
  helpers_ += "}\n";
  line("using namespace $;", {space});

  if (random_.chance(25)) {
    has_rows_ = false;
    define_load(kind);
    line("const $ total = vcc::reduce($, ${}, [](auto a, auto b) { return add(a, b); }, [&]($ i) {",
         {kind.name, extent('I'), kind.name, index_});
    line("  const $ v = load(i);", {kind.name});
    line("  return $ ? v : $;", {test_of(kind.member("v", 0)), random_.pick({"blend(v, v)", "load(ni - 1 - i)"})});
    line("});");
    for (int number = 0; number < kind.size(); ++number)
      line("result = mix(result, $);", {kind.member("total", number)});
    return;
  }
  for_each_index([&] {
    define_load(kind);
    line("$ v = load(i), w = load($);", {kind.name, random_.pick({"ni - 1 - i", "0", "i / 2"})});
    for (int count = random_.between(1, most_changes); count > 0; --count) change_small_values(kind);
    line("v = blend(v, w);");
    std::optional<Cells> whole;
    if (kind.is_homogeneous()) whole = record_cells(kind.types[0], 'I', kind.size(), Role::Output);
    for (int number = 0; number < kind.size(); ++number)
      line("$ = $;", {whole ? whole->field("i", number) : output(kind.types[number])("i"), kind.member("v", number)});
  });
}

}  // namespace random_kernels
