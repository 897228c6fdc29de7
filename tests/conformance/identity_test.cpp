// Every kind of function can be a kernel, and no two share their code. Each returns a number that only it does.
#include <concepts>
#include <cstdint>

#include "harness/tensors.hpp"

[[device]] int global_kernel(int x) { return x + 1; }

template <class T>
[[device]] int global_twin(int x) {
  return x + 100 * static_cast<int>(sizeof(T));
}
[[device]] int global_twin(int x) { return x + 2; }

namespace identity {

[[vcc::device]] int scoped_mark() { return 3; }
[[device]] inline int marked_inline() noexcept { return 4; }
[[device]] static auto marked_static() { return 5; }

[[device]] int declared_first();
int declared_first() { return 6; }

namespace {
[[device]] int in_anonymous() { return 7; }
}  // namespace

inline namespace v2 {
[[device]] int versioned() { return 8; }
}  // namespace v2
namespace v1 {
[[device]] int versioned() { return 9; }
}  // namespace v1

struct Filters {
  [[device]] static int member() { return 10; }
};

template <class T, int Size>
struct Box {
  [[device]] static int bytes() { return Size * static_cast<int>(sizeof(T)); }

  template <class U>
  [[device]] static U convert(T value) {
    return static_cast<U>(value) + Size;
  }
};

[[device]] int b__c() { return 11; }  // NOLINT(bugprone-reserved-identifier)
namespace b {
[[device]] int c() { return 12; }
}  // namespace b

inline constexpr vcc::Axis<"Höhe"> Height;
[[device]] Index größe(View<const int, m<Height>> values) {  // NOLINT(readability-identifier-naming)
  return values.extent(Height);
}

[[device]] int overloaded(int) { return 13; }
[[device]] int overloaded(View<const int, m<N>>) { return 14; }
[[device]] int overloaded(View<const int, m<Row>>) { return 15; }

template <int Value>
[[device]] int constant() {
  return Value;
}

template <auto Value>
[[device]] int any_constant() {
  return static_cast<int>(Value) + static_cast<int>(sizeof(decltype(Value)));
}

template <std::integral T>
[[device]] int constrained(T) {
  return 16;
}
template <class T>
  requires std::floating_point<T>
[[device]] int constrained(T) {
  return 17;
}

[[device]] auto abbreviated(std::integral auto value) { return value + 1; }

template <class... Ts>
[[device]] int pack(Ts... values) {
  return (0 + ... + static_cast<int>(values));
}

template <auto A>
[[device]] Index length(View<const int, m<A>> values) {
  return values.extent(A);
}

template <class M>
[[device]] int rank(View<const int, M>) {
  return M::rank;
}

enum class Mode { Up, Down };
struct Twice {
  static int apply(int x) { return 2 * x; }
};
constexpr int negated(int x) { return -x; }

template <Mode Direction, class Policy, int (*Finish)(int)>
[[device]] int configured(int x) {
  return Finish(Policy::apply(Direction == Mode::Up ? x + 1 : x - 1));
}

template <class T>
[[device]] int specialised() {
  return 18;
}
template <>
[[device]] int specialised<bool>() {
  return 19;
}

[[device]] int calls_a_kernel() { return scoped_mark() + constant<1>(); }

TEST_CASE("a kernel may be any free function") {
  CHECK(launch<global_kernel>(0).get() == 1);
  CHECK(launch<scoped_mark>().get() == 3);
  CHECK(launch<marked_inline>().get() == 4);
  CHECK(launch<marked_static>().get() == 5);
  CHECK(launch<declared_first>().get() == 6);
  CHECK(launch<in_anonymous>().get() == 7);
}

TEST_CASE("a kernel may be a static member, of a class template too") {
  CHECK(launch<Filters::member>().get() == 10);
  CHECK(launch<Box<std::int16_t, 3>::bytes>().get() == 6);
  CHECK(launch<Box<Box<char, 1>, 4>::bytes>().get() == 4);
  CHECK(launch<Box<float, 2>::convert<int>>(1.5F).get() == 3);
}

TEST_CASE("kernels that share a name or a path stay apart") {
  CHECK(launch<versioned>().get() == 8);
  CHECK(launch<v1::versioned>().get() == 9);
  CHECK(launch<b__c>().get() == 11);
  CHECK(launch<b::c>().get() == 12);
  CHECK(launch<static_cast<int (*)(int)>(global_twin)>(0).get() == 2);
  CHECK(launch<global_twin<char>>(0).get() == 100);
}

TEST_CASE("kernels and axes may have names outside ASCII") {
  vcc::Context ctx;
  CHECK(launch<größe>(upload(ctx, Ints(3)).rename(N, Height)).get() == 3);
}

TEST_CASE("a cast chooses among overloads, even those that differ in one axis") {
  vcc::Context ctx;
  const auto values = upload(ctx, Ints(1));
  CHECK(launch<static_cast<int (*)(int)>(overloaded)>(0).get() == 13);
  CHECK(launch<static_cast<int (*)(View<const int, m<N>>)>(overloaded)>(values).get() == 14);
  CHECK(launch<static_cast<int (*)(View<const int, m<Row>>)>(overloaded)>(values.rename(N, Row)).get() == 15);
}

TEST_CASE("instantiations that differ in one constant stay apart") {
  CHECK(launch<constant<1>>().get() == 1);
  CHECK(launch<constant<-1>>().get() == -1);
  CHECK(launch<any_constant<1>>().get() == 5);
  CHECK(launch<any_constant<std::int64_t{1}>>().get() == 9);
}

TEST_CASE("template parameters may be constrained, abbreviated or a pack") {
  CHECK(launch<constrained<int>>(0).get() == 16);
  CHECK(launch<constrained<float>>(0).get() == 17);
  CHECK(launch<abbreviated<long>>(1).get() == 2);
  CHECK(launch<pack<int, double>>(1, 2.0).get() == 3);
}

TEST_CASE("template parameters may be axes and mappings") {
  vcc::Context ctx;
  static constexpr vcc::Axis<"Four", 4> four;
  const auto values = upload(ctx, Ints(4));
  CHECK(launch<length<N>>(values.slice(N, 0, 3)).get() == 3);
  CHECK(launch<length<four>>(values.rename(N, four)).get() == 4);
  CHECK(launch<rank<m<Row, Col>>>(counting_matrix<int>(ctx, 1, 1)).get() == 2);
}

TEST_CASE("template arguments may be the program's own types, enumerators and functions") {
  CHECK(launch<configured<Mode::Down, Twice, negated>>(5).get() == -8);
}

TEST_CASE("an explicit specialisation has its own code") {
  CHECK(launch<specialised<int>>().get() == 18);
  CHECK(launch<specialised<bool>>().get() == 19);
}

TEST_CASE("a kernel stays an ordinary function, for the host and for other kernels") {
  CHECK(calls_a_kernel() == 4);
  CHECK(launch<calls_a_kernel>().get() == 4);
}

}  // namespace identity
