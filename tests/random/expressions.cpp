// Every value carries a bound, which says when a signed operation cannot overflow and when a float is still exact.
#include <algorithm>
#include <cmath>

#include "generator.hpp"

namespace random_kernels {
namespace {

Type promoted(Type type) { return size_of(type) < 4 ? Type::I32 : type; }
Type wrapping(Type type) { return size_of(type) == 8 ? Type::U64 : Type::U32; }

// The result of an operation in the promoted type, cut down to `type` again.
Value narrowed(const std::string& text, Type type, double bound) {
  return {fill("$($)", {promoted(type) == type ? "" : name_of(type), text}), type, std::min(bound, bound_of(type))};
}

}  // namespace

bool is_signed(Type type) { return is_float(type) || name_of(type)[0] == 'i'; }

double bound_of(Type type) {
  if (type == Type::Bool) return 1;
  return is_float(type) ? stored_float : std::exp2(8 * size_of(type) - (is_signed(type) ? 1 : 0));
}

std::string fill(std::string_view pattern, Pieces pieces) {
  std::string text;
  const Piece* next = pieces.begin();
  for (const char letter : pattern) text += letter == '$' ? (next++)->text : std::string(1, letter);
  return text;
}

// Most of a kernel keeps to a few types, so that some kernels are all narrow and some all wide.
Type Generator::any_type() {
  return !palette_.empty() && random_.chance(88) ? random_.pick(palette_) : static_cast<Type>(random_.between(0, 10));
}

Type Generator::integer_type() {
  const Type type = any_type();
  return is_float(type) || type == Type::Bool ? Type::I32 : type;
}

Value Generator::literal(Type type) {
  if (type == Type::Bool) return {random_.pick({"true", "false"}), type, 1};
  if (is_float(type) || random_.chance(75)) {
    const int number = random_.between(is_signed(type) ? -9 : 0, 12);
    return {fill("$($)", {type, number}), type, static_cast<double>(std::abs(number))};
  }
  const std::uint64_t top = std::uint64_t{1} << (8 * size_of(type) - 1);
  const std::uint64_t bits = random_.pick({top, top - 1, ~std::uint64_t{0}, random_.bits()}) & (2 * top - 1);
  return {fill("$($u)", {type, std::to_string(bits)}), type, bound_of(type)};
}

Value Generator::cast(const Value& from, Type to) {
  if (from.type == to) return from;
  if (to == Type::Bool) return {fill("($ != 0)", {from}), to, 1};
  // g++ takes `u32(i32(a[n]))` for a function type with an array parameter, and refuses it.
  const std::string name = fill(from.text.find('[') == std::string::npos ? "$" : "static_cast<$>", {to});
  if (is_float(to)) {
    if (from.bound > exact_float) return {fill("$($ % 97)", {name, from}), to, 97};
    return {fill("$($)", {name, from}), to, from.bound};
  }
  const bool fits = from.bound < bound_of(to);
  if (is_float(from.type)) {
    if (!fits) return {fill("$(i32($))", {name, from}), to, bound_of(to)};
    return {fill(is_signed(to) ? "$($)" : "$(std::abs($))", {name, from}), to, from.bound};
  }
  return {fill("$($)", {name, from}), to, fits && (is_signed(to) || !is_signed(from.type)) ? from.bound : bound_of(to)};
}

Value Generator::limited(const Value& from, int bound) {
  if (!is_float(from.type) || from.bound <= bound) return from;
  const Type type = from.type;
  const std::string text = from.bound <= exact_float && random_.chance(60)
                               ? fill("$(i32($) % $)", {type, from, bound})
                               : fill("std::clamp<$>($, $, $)", {type, from, -bound, bound});
  return {text, type, static_cast<double>(bound)};
}

Value Generator::leaf(Type type, int depth, bool may_be_literal) {
  const int kind = random_.between(0, 99);
  if (kind < 30 && depth > -2 && !scope_.in_helper) return cast(read(element(type, depth - 1)), type);
  if (kind >= 88 && may_be_literal) return literal(type);
  const bool same_type = random_.chance(60);
  const auto usable = [&](const Variable& each) {
    return each.aggregate.empty() && (depth > -2 || each.sizes.empty());
  };
  auto variable = find([&](const Variable& each) { return usable(each) && (!same_type || each.type == type); });
  if (!variable) variable = find(usable);
  return variable ? cast(read(place_of(*variable, depth - 1)), type) : literal(type);
}

Value Generator::value(Type type, int depth) {
  if (depth <= 0 || random_.chance(15)) return leaf(type, std::min(depth, 0));
  if (type == Type::Bool) return {fill("($)", {condition(depth - 1)}), type, 1};
  const int kind = random_.between(0, 99);
  if (kind < 10) return cast(value(any_type(), depth - 1), type);
  if (kind >= 65) return is_float(type) ? float_operation(type, depth - 1) : integer_operation(type, depth - 1);

  const Value left = value(type, depth - 1), right = value(type, depth - 1);
  const double larger = std::max(left.bound, right.bound);
  if (kind < 20) return {fill("($ ? $ : $)", {condition(depth - 1), left, right}), type, larger};
  if (kind < 28) return {fill("std::$($, $)", {random_.pick({"min", "max"}), left, right}), type, larger};
  return arithmetic(left, right);
}

Value Generator::arithmetic(const Value& left, const Value& right) {
  const Type type = left.type;
  if (type == Type::Bool) return {fill("($ != $)", {left, right}), type, 1};
  const std::string sign = random_.pick({"+", "+", "-", "*"});
  const double bound = sign == "*" ? left.bound * right.bound : left.bound + right.bound;
  if (is_float(type)) {
    if (bound <= exact_float) return {fill("($ $ $)", {left, sign, right}), type, bound};
    return {fill("($ $ $)", {limited(left), sign, limited(right)}), type, stored_float * stored_float};
  }
  if (is_signed(promoted(type)) && bound >= bound_of(promoted(type)))
    return {fill("$($($) $ $($))", {type, wrapping(type), left, sign, wrapping(type), right}), type, bound_of(type)};
  return narrowed(fill("$ $ $", {left, sign, right}), type, sign == "-" && !is_signed(type) ? bound_of(type) : bound);
}

Value Generator::integer_operation(Type type, int depth) {
  const int kind = random_.between(0, 9);
  if (kind < 3) return division(type, depth);
  const Value left = value(type, depth);
  const int bits = 8 * size_of(promoted(type));
  const double any = bound_of(type);
  switch (kind) {
    case 3:
    case 4: return narrowed(fill("$ $ $", {left, random_.pick({"&", "|", "^"}), value(type, depth)}), type, any);
    case 5: {
      const int mask = random_.pick({1, 7, 15, 127});
      return narrowed(fill("$ & $", {left, mask}), type, mask);
    }
    case 6: return narrowed(fill("$ $ $", {left, random_.pick({"<<", ">>"}), random_.between(1, 7)}), type, any);
    case 7:
      return narrowed(fill("$ $ ($ & $)", {left, random_.pick({"<<", ">>"}), value(type, depth), bits - 1}), type, any);
    default: break;
  }
  if (is_signed(type)) {
    if (left.bound >= bound_of(promoted(type))) return narrowed(fill("~$", {left}), type, any);
    return narrowed(fill(kind == 8 ? "std::abs($)" : "-$", {left}), type, left.bound);
  }
  if (kind == 8) return {fill("std::rotl($, $)", {left, below(64, depth)}), type, any};
  return {fill("$(std::$($))", {type, random_.pick({"popcount", "countl_zero", "countr_zero"}), left}), type, 64};
}

// A lane that fails the guard would trap if it divided.
Value Generator::division(Type type, int depth) {
  const Value left = value(type, depth);
  const char* sign = random_.pick({"/", "%"});
  if (random_.chance(45))
    return narrowed(fill("$ $ $", {left, sign, random_.pick({2, 3, 7, 9, 16, 100})}), type, left.bound);
  const Value right = leaf(type, -1, false);
  const bool may_overflow = is_signed(type) && left.bound >= bound_of(promoted(type));
  const char* pattern = may_overflow ? "$ > 0 ? $ $ $ : 1" : "$ != 0 ? $ $ $ : 1";
  return narrowed(fill(pattern, {right, left, sign, right}), type, std::max(left.bound, 1.0));
}

// A quotient or a root is correctly rounded and never fused, and is made whole again at once.
Value Generator::float_operation(Type type, int depth) {
  const Value left = value(type, depth);
  const char* rounding = random_.pick({"floor", "ceil", "trunc", "round", "nearbyint"});
  switch (random_.between(0, 6)) {
    case 0: return {fill(random_.pick({"std::abs($)", "(-$)"}), {left}), type, left.bound};
    case 1: return {fill("std::$($ * $(0.25))", {rounding, left, type}), type, left.bound};
    case 2: return {fill("std::$(std::sqrt(std::abs($)))", {rounding, left}), type, std::sqrt(left.bound) + 1};
    case 3: {
      const Value right = leaf(type, -1, false);
      return {fill("($ != 0 ? std::$($ / $) : 0)", {right, rounding, left, right}), type, left.bound};
    }
    case 4: {
      const Value right = value(type, depth);
      return {fill("std::$($, $)", {random_.pick({"fmin", "fmax"}), left, right}), type,
              std::max(left.bound, right.bound)};
    }
    default:
      return {fill("($ * $ + $)", {limited(left), limited(value(type, depth)), limited(leaf(type, 0))}), type,
              stored_float * (stored_float + 1)};
  }
}

std::string Generator::index_test() {
  const auto is_index = [](const Variable& each) { return each.axis != 0; };
  const auto index = find(is_index);
  if (!index) return fill("$ == 0", {below(2, 0)});
  const std::string name = index->pattern, size = extent(index->axis);
  const char* order = random_.pick({"<", "<=", ">", ">="});
  switch (random_.between(0, 6)) {
    case 0: return fill("$ $ $", {name, order, random_.pick({0, 1, 2, 5, 16, 33})});
    case 1: return fill("$ + $ $ $", {name, offset(), order, size});
    case 2: return fill("($ > 0 && $ < $ - 1)", {name, name, size});
    case 3: return fill("$ $ $", {name, random_.pick({"==", "!="}), random_.pick<std::string>({"0", size + " - 1"})});
    case 4: return fill("$ % $ == 1", {name, random_.between(2, 5)});
    case 5: return fill("$($ + $) $ $ / 2", {random_.pick({"i32", "u32", "u64", "u8"}), name, offset(), order, size});
    default: return fill("$ $ $", {name, order, random_.chance(50) ? find(is_index)->pattern : "q"});
  }
}

// Binds at least as tightly as `==`.
std::string Generator::condition(int depth) {
  const int kind = random_.between(0, 99);
  if (kind < 25 && depth > 0)
    return fill("$($ $ $)", {random_.pick({"", "", "", "!"}), condition(depth - 1), random_.pick({"&&", "||"}),
                             condition(depth - 1)});
  if (kind < 45) return index_test();
  if (kind < 65) return fill("$ $ 0", {below(random_.between(2, 4), depth), random_.pick({"==", "!="})});
  const Type type = any_type();
  if (type == Type::Bool) return leaf(type, 0, false).text;
  return fill("$ $ $", {value(type, depth), random_.pick({"<", "<=", ">", ">=", "<", ">", "!="}), leaf(type, 0)});
}

// An int from 0 to count - 1.
std::string Generator::below(int count, int depth) {
  const Value source = depth > 0 ? value(integer_type(), depth) : leaf(integer_type(), depth, false);
  if ((count & (count - 1)) == 0) return fill("i32($ & $)", {source, count - 1});
  return fill("i32(u32($) % $)", {source, count});
}

}  // namespace random_kernels
