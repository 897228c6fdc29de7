// Operations that some target lacks, and that vcc builds there from others. The host's own result is the right one.
#include <bit>
#include <cstdint>

#include "harness/tensors.hpp"

namespace builtins {

using Word = std::uint64_t;

template <auto Function>
[[device]] void apply(View<const Word, m<N>> x, View<Word, m<N>> y) {
  vcc::parallel_for(y.extent(N), [&](Index i) { y(i) = Function(x(i), x(x.extent(N) - 1 - i)); });
}

template <auto Function>
void check_as_on_host() {
  constexpr Index size = 131;
  const auto words = tabulate<Word>(size, [](Index i) { return Word(i) * 0x9e3779b97f4a7c15 << i % 61 >> i % 7; });
  vcc::Context ctx;
  auto y = upload(ctx, words);
  launch<apply<Function>>(upload(ctx, words), y);
  CHECK(cells(y) == tabulate<Word>(size, [&](Index i) { return Function(words[i], words[size - 1 - i]); }));
}

Word swapped(Word a, Word b) {
  return __builtin_bswap64(a) + __builtin_bswap32(std::uint32_t(b)) + __builtin_bswap16(std::uint16_t(b >> 32));
}

template <class T>
Word counted(Word a, Word b) {
  return std::popcount(T(a)) + 100 * std::countr_zero(T(b)) + 10000 * std::countl_zero(T(b));
}

template <class T>
Word rotated(Word a, Word b) {
  return std::rotr(T(a >> 20), int(b >> 40)) ^ std::rotl(T(a >> 30), int(b >> 45));
}

TEST_CASE("bytes are swapped") { check_as_on_host<swapped>(); }

TEST_CASE_TEMPLATE("bits are counted and rotated", T, std::uint8_t, std::uint16_t, std::uint32_t, Word) {
  check_as_on_host<counted<T>>();
  check_as_on_host<rotated<T>>();
}

template <class T>
int order_of(T a, T b) {
  return (a > b) - (a < b);
}

Word ordered(Word a, Word b) {
  return 9 * order_of(a, b) + 3 * order_of(Index(a), Index(b)) + order_of(std::int8_t(a), std::int8_t(b));
}

TEST_CASE("a comparison has three ways") { check_as_on_host<ordered>(); }

Word raised(Word a, Word b) { return Word(0x1p20 * __builtin_powi(a % 2 == 0 ? 2.0 : 0.5, int(b % 31) - 15)); }

TEST_CASE("a power has a variable integer exponent") { check_as_on_host<raised>(); }

Word wide_cell(Word a, Word b) {
  __uint128_t table[3];
  for (unsigned i = 0; i < 3; ++i) table[i] = __uint128_t{a + i} * b;
  return Word(table[b % 3] >> a % 100);
}

TEST_CASE("an integer of 128 bits lies in memory") { check_as_on_host<wide_cell>(); }

Word pointed(Word a, Word b) {
  static constexpr Word fixed[] = {3, 5, 7};
  const Word local[] = {a, b, a ^ b};
  const Word* chosen = a % 3 == 0 ? &fixed[b % 3] : &local[b % 3];
  return *chosen + (chosen == &local[1] ? 100 : 0) + (chosen == &fixed[2] ? 1000 : 0);
}

TEST_CASE("pointers into different kinds of memory are chosen and compared") { check_as_on_host<pointed>(); }

Word exchanged(Word a, Word b) {
  Word cell = a % 4;
  Word expected = b % 4;
  const bool won = __atomic_compare_exchange_n(&cell, &expected, b, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  __atomic_store_n(&expected, expected + (won ? 10 : 20), __ATOMIC_RELAXED);
  return __atomic_load_n(&cell, __ATOMIC_RELAXED) + expected;
}

TEST_CASE("the compiler's atomics work on a local") { check_as_on_host<exchanged>(); }

// Its test squares what the next trip squares again. Every value is exact, however it is fused.
Word escaped(Word a, Word b) {
  double x = double(a % 7) - 3;
  double y = double(b % 5) - 2;
  Word trips = 0;
  for (; trips < 20 && x * x + y * y < 1000; ++trips) {
    const double next = x * x - y * y + 1;
    y = 2 * x * y;
    x = next;
  }
  return trips + Word(x * x);
}

TEST_CASE("a loop's test and its body share a product") { check_as_on_host<escaped>(); }

}  // namespace builtins
