#include "arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

namespace vcc::ptx {
namespace {

using Wide = __int128;
using Table = std::map<std::string_view, Function>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, Word>;

template <class T>
T real(Word word) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(word));
}

template <class T>
Word bits(T value) {
  return std::bit_cast<BitsOf<T>>(value);
}

// A float's arithmetic does not pass a NaN's sign or payload on.
template <class T>
Word rounded(T value) {
  return sizeof(T) == 4 && std::isnan(value) ? 0x7FFF'FFFF : bits(value);
}

double any_real(Type type, Word word) { return type.bits == 32 ? real<float>(word) : real<double>(word); }
Wide number(Type type, Word word) { return type.kind == 's' ? Wide{type.as_signed(word)} : Wide{word & type.mask()}; }

Function chosen(const Table& table, std::string_view name) {
  const auto found = table.find(name);
  if (found == table.end()) throw Fault("the interpreter lacks this instruction");
  return found->second;
}

template <class T>
Table real_functions() {
  const auto of = [](auto f) {
    return [f](Word a, Word b, Word c) { return rounded<T>(f(real<T>(a), real<T>(b), real<T>(c))); };
  };
  // -0 counts as less than +0.
  const auto is_less = [](T a, T b) { return a < b || (a == b && std::signbit(a)); };
  constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);
  return {
      {"add", of([](T a, T b, T) { return a + b; })},
      {"sub", of([](T a, T b, T) { return a - b; })},
      {"mul", of([](T a, T b, T) { return a * b; })},
      {"div", of([](T a, T b, T) { return a / b; })},
      {"rcp", of([](T a, T, T) { return 1 / a; })},
      {"sqrt", of([](T a, T, T) { return std::sqrt(a); })},
      {"fma", of([](T a, T b, T c) { return std::fma(a, b, c); })},
      {"min", of([=](T a, T b, T) { return std::isnan(b) || is_less(a, b) ? a : b; })},
      {"max", of([=](T a, T b, T) { return std::isnan(b) || is_less(b, a) ? a : b; })},
      {"neg", [](Word a, Word, Word) { return a ^ sign; }},
      {"abs", [](Word a, Word, Word) { return a & ~sign; }},
      {"copysign", [](Word a, Word b, Word) { return (a & sign) | (b & ~sign); }},
  };
}

Word bit_field(Type type, Word value, Word position, Word length) {
  const Word top = type.bits - 1;
  const bool fills = type.kind == 's' && length != 0 && (value >> std::min(position + length - 1, top) & 1) != 0;
  Word field = 0;
  for (Word i = 0; i <= top; ++i)
    field |= (i < length && position + i <= top ? value >> (position + i) & 1 : Word{fills}) << i;
  return field;
}

Word permuted(Word low, Word high, Word selectors) {
  const Word bytes = high << 32 | (low & 0xFFFF'FFFF);
  Word result = 0;
  for (unsigned place = 0; place < 4; ++place, selectors >>= 4) {
    const Word byte = bytes >> 8 * (selectors & 7) & 0xFF;
    result |= ((selectors & 8) == 0 ? byte : byte >= 0x80 ? 0xFF : 0) << 8 * place;
  }
  return result;
}

Table integer_functions(Type type, const Opcode& opcode) {
  const auto of = [type](auto f) {
    return [=](Word a, Word b, Word) { return static_cast<Word>(f(number(type, a), number(type, b))); };
  };
  const auto product = [type, dropped = opcode.has("hi") ? type.bits : 0](Word a, Word b) {
    return static_cast<Word>(static_cast<__uint128_t>(number(type, a)) * static_cast<__uint128_t>(number(type, b)) >>
                             dropped);
  };
  const auto funnel = [wraps = opcode.has("wrap"), left = opcode.has("l")](Word low, Word high, Word count) {
    count = wraps ? count & 31 : std::min<Word>(count, 32);
    const Word both = high << 32 | (low & 0xFFFF'FFFF);
    return left ? both << count >> 32 : both >> count;
  };
  return {
      {"add", [](Word a, Word b, Word) { return a + b; }},
      {"sub", [](Word a, Word b, Word) { return a - b; }},
      {"addc", [](Word a, Word b, Word carry) { return a + b + carry; }},
      {"subc", [](Word a, Word b, Word borrow) { return a - b - borrow; }},
      {"mul", [=](Word a, Word b, Word) { return product(a, b); }},
      {"mad", [=](Word a, Word b, Word c) { return product(a, b) + c; }},
      // A division by 0 gives some number, and no fault.
      {"div", of([](Wide a, Wide b) { return b == 0 ? -1 : a / b; })},
      {"rem", of([](Wide a, Wide b) { return b == 0 ? -1 : a % b; })},
      {"min", of([](Wide a, Wide b) { return std::min(a, b); })},
      {"max", of([](Wide a, Wide b) { return std::max(a, b); })},
      {"abs", of([](Wide a, Wide) { return a < 0 ? -a : a; })},
      {"neg", [](Word a, Word, Word) { return -a; }},
      {"not", [](Word a, Word, Word) { return ~a; }},
      {"and", [](Word a, Word b, Word) { return a & b; }},
      {"or", [](Word a, Word b, Word) { return a | b; }},
      {"xor", [](Word a, Word b, Word) { return a ^ b; }},
      {"shl", [](Word a, Word count, Word) { return count >= 64 ? 0 : a << count; }},
      {"shr",
       [=](Word a, Word count, Word) { return static_cast<Word>(number(type, a) >> std::min<Word>(count, 64)); }},
      {"shf", funnel},
      {"popc", [=](Word a, Word, Word) { return static_cast<Word>(std::popcount(a & type.mask())); }},
      {"clz", [=](Word a, Word, Word) { return Word{type.bits} - std::bit_width(a & type.mask()); }},
      {"brev",
       [=](Word a, Word, Word) {
         Word reversed = 0;
         for (unsigned i = 0; i < type.bits; ++i) reversed = reversed << 1 | (a >> i & 1);
         return reversed;
       }},
      {"bfe", [=](Word a, Word position, Word length) { return bit_field(type, a, position & 0xFF, length & 0xFF); }},
      {"prmt", permuted},
  };
}

Function comparison(const Opcode& opcode) {
  enum Order : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
  static const std::map<std::string_view, unsigned> tests{
      {"eq", Equal},   {"ne", Less | Greater},  {"lt", Less},       {"le", Less | Equal},
      {"gt", Greater}, {"ge", Greater | Equal}, {"nan", Unordered}, {"num", Less | Equal | Greater}};
  const Type type = opcode.type();
  const std::string_view word = opcode.words().at(1);
  const bool allows_nan = word.size() == 3 && word.back() == 'u';
  const auto test = tests.find(allows_nan ? word.substr(0, 2) : word);
  if (test == tests.end() || opcode.words().size() != 3) throw Fault("the interpreter lacks this comparison");
  const unsigned wanted = test->second | (allows_nan ? Unordered : 0);
  const auto holds = [wanted](auto a, auto b) -> Word {
    return (wanted & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered)) != 0 ? 1 : 0;
  };
  if (type.kind == 'f') return [=](Word a, Word b, Word) { return holds(any_real(type, a), any_real(type, b)); };
  return [=](Word a, Word b, Word) { return holds(number(type, a), number(type, b)); };
}

// It saturates. NaN gives 0, or where either type has 64 bits, the top bit alone.
Word to_integer(Type to, Type from, double value) {
  if (std::isnan(value)) return to.bits == 64 || from.bits == 64 ? Word{1} << (to.bits - 1) : 0;
  const Wide lowest = to.kind == 's' ? -(Wide{1} << (to.bits - 1)) : 0;
  return static_cast<Word>(
      std::clamp(static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65)), lowest, lowest + to.mask()));
}

Function conversion(const Opcode& opcode) {
  opcode.allow_only({"rn", "rni", "rzi", "rmi", "rpi"});
  const Type to = opcode.type(1), from = opcode.type();
  if (from.kind != 'f') {
    if (to.kind != 'f') return [=](Word a, Word, Word) { return to.extended(from.extended(a)); };
    if (to.bits == 32) return [=](Word a, Word, Word) { return bits(static_cast<float>(number(from, a))); };
    return [=](Word a, Word, Word) { return bits(static_cast<double>(number(from, a))); };
  }
  using Rounding = double (*)(double);
  const Rounding whole = opcode.has("rni")   ? Rounding{std::nearbyint}
                         : opcode.has("rzi") ? Rounding{std::trunc}
                         : opcode.has("rmi") ? Rounding{std::floor}
                         : opcode.has("rpi") ? Rounding{std::ceil}
                                             : +[](double value) { return value; };
  return [=](Word a, Word, Word) {
    const double value = whole(any_real(from, a));
    return to.kind != 'f'  ? to.extended(to_integer(to, from, value))
           : to.bits == 32 ? rounded(static_cast<float>(value))
                           : bits(value);
  };
}

Word window_of(const Opcode& opcode) {
  return opcode.has("shared") ? shared_window : opcode.has("local") ? local_window : 0;
}

Function address_conversion(const Opcode& opcode) {
  opcode.allow_only({"to", "global", "shared", "local"});
  const Word window = window_of(opcode);
  if (opcode.name() == "isspacep") return [=](Word a, Word, Word) -> Word { return a >> 60 == window >> 60 ? 1 : 0; };
  return [shift = opcode.has("to") ? -window : window](Word a, Word, Word) { return a + shift; };
}

Function carry_out(const Opcode& opcode) {
  const bool subtracts = opcode.name().starts_with("sub");
  return [subtracts, type = opcode.type()](Word a, Word b, Word carry) -> Word {
    const Wide other = Wide{b & type.mask()} + carry, exact = Wide{a & type.mask()} + (subtracts ? -other : other);
    return exact < 0 || exact > type.mask() ? 1 : 0;
  };
}

}  // namespace

std::vector<Function> computation(const Opcode& opcode) {
  const std::string& name = opcode.name();
  if (name == "mov") return {[](Word a, Word, Word) { return a; }};
  if (name == "selp") return {[](Word a, Word b, Word test) { return test != 0 ? a : b; }};
  if (name == "setp") return {comparison(opcode)};
  if (name == "cvt") return {conversion(opcode)};
  if (name == "cvta" || name == "isspacep") return {address_conversion(opcode)};
  const Type type = opcode.type();
  if (type.kind == 'f') {
    opcode.allow_only({"rn"});
    return {chosen(type.bits == 32 ? real_functions<float>() : real_functions<double>(), name)};
  }
  opcode.allow_only({"lo", "hi", "wide", "cc", "l", "r", "wrap", "clamp"});
  const Function function = chosen(integer_functions(type, opcode), name);
  return opcode.has("cc") ? std::vector{function, carry_out(opcode)} : std::vector{function};
}

Function atomic_update(const Opcode& opcode, Space space) {
  if (opcode.has("cas")) return [](Word cell, Word expected, Word fresh) { return cell == expected ? fresh : cell; };
  if (opcode.has("exch")) return [](Word, Word fresh, Word) { return fresh; };
  const Type type = opcode.type();
  const std::string& operation = opcode.words().at(opcode.words().size() - 2);
  if (type.kind != 'f') return chosen(integer_functions(type, opcode), operation);
  if (type.bits == 64 || space == Space::Shared)
    return chosen(type.bits == 64 ? real_functions<double>() : real_functions<float>(), operation);
  return [](Word cell, Word addend, Word) {
    const auto flushed = [](float value) {
      return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
    };
    return rounded(flushed(flushed(real<float>(cell)) + flushed(real<float>(addend))));
  };
}

// A lane whose source lies outside its segment of the warp reads itself.
Function shuffle_source(const Opcode& opcode) {
  opcode.allow_only({"sync", "bfly", "idx", "down"});
  return [flips = opcode.has("bfly"), is_absolute = opcode.has("idx")](Word lane, Word operand, Word segments) {
    const Word fixed = segments >> 8 & 31, first = lane & fixed, last = first | (segments & 31 & ~fixed);
    operand &= 31;
    const Word source = flips ? lane ^ operand : is_absolute ? first | (operand & ~fixed) : lane + operand;
    return source <= last ? source : lane;
  };
}

}  // namespace vcc::ptx
