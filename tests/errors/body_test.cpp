// What a kernel's body may not do. A file takes seconds to parse, so the tests share one build.
#include <doctest/doctest.h>

#include "errors/marked_tree.hpp"

namespace vcc::test {
namespace {

constexpr const char* heap = R"(
#include <cstdlib>
#include <vector>
int* make() { return ^new int[4]; }                                    // error: heap
int middle() { return *^make(); }                                      // via: heap
[[vcc::device]] int deep() { return ^middle(); }                       // via: heap deep
[[vcc::device]] bool c_style(int n) { return ^malloc(n) != nullptr; }  // error: heap
[[vcc::device]] int container(int n) {
  std::vector<int> values(n);                                          // via: heap
  return values[0];
})";

constexpr const char* input_and_output = R"(
#include <cstdio>
#include <iostream>
[[vcc::device]] void c_print(int n) { ^putchar(n); }  // error: I/O|output
[[vcc::device]] void chosen(bool b) { ^printf(b ? "a" : "b"); }  // error: literal
[[vcc::device]] void narrow(long n) { ^printf("%d", n); }  // error: '%d' 64-bit %ld
[[vcc::device]] void real(float x) { ^printf("%5x", x); }  // error: '%5x' %g
[[vcc::device]] void missing() { ^printf("%*d", 3); }  // error: value '%*d'
[[vcc::device]] void writes(int n) { ^printf("%n", &n); }  // error: conversion '%n'
[[vcc::device]] int counted() { return ^printf("x"); }  // error: result
[[vcc::device]] void stream(int n) { std::cout << n; }     // via: I/O|output
)";

constexpr const char* throwing = R"(
void check(int n) {
  if (n < 0) ^throw n;                             // error: throw
}
[[vcc::device]] void throws(int n) { ^check(n); }  // via: throw
#include <array>
[[vcc::device]] int catches(int n) {
  try { return std::array{1, 2}.at(n); } catch (...) { return 0; }  // error: catch
}
)";

constexpr const char* recursion = R"(
#include <vcc/vcc.hpp>
void halve(std::span<int> x) {
  vcc::parallel_for(x.size(), [&](vcc::Index i) { ++x[i]; });
  if (x.size() > 1) halve(x.first(x.size() / 2));
}
[[vcc::device]] void direct(std::span<int> x) { halve(x); }  // error: recurs halve parallel
)";

constexpr const char* pointers = R"(
int pick(long n) { return reinterpret_cast<int (*)()>(n)(); }  // error: pointer
[[vcc::device]] int unknown(long n) { return ^pick(n); }       // via: pointer
)";

constexpr const char* globals = R"(
int counter;
float scale = 2;
thread_local int per_thread;
int read_scale() { return scale; }                             // error: scale global
[[vcc::device]] void writes() { counter = 1; }                 // error: counter global
[[vcc::device]] int only_reads() { return ^read_scale(); }     // via: scale
[[vcc::device]] int reads_thread() { return per_thread; }      // error: per_thread
[[vcc::device]] int keeps_count() {
  static int calls;
  return ++calls;                                              // error: calls
}
int from_the_environment();
const int unknown = from_the_environment();
[[vcc::device]] int reads_unknown() { return unknown; }        // via: 'unknown' reads_unknown
)";

constexpr const char* hardware = R"(
[[vcc::device]] void assembly() { ^asm volatile("nop"); }  // error: assembly
double precise(double x) {
  return static_cast<long double>(x) / 3;                  // error: long double
}
[[vcc::device]] double wide(double x) { return ^precise(x); }  // via: long double
)";

constexpr const char* stack = R"(
[[vcc::device]] int sized_at_run_time(int n) {
  int values[n];                                          // error: variable length ctx.alloc
  for (int i = 0; i < n; ++i) values[i] = i * i;
  return values[n / 2];
}
[[vcc::device]] int huge(int n) {                         // via: local ctx.alloc
  int values[1 << 26];
  for (int i = 0; i < n; ++i) values[i] = i * i;
  return values[n / 2];
})";

constexpr const char* host_only = R"(
#include <cstdio>
#include <vcc/vcc.hpp>
inline constexpr vcc::Axis<"N"> N;
using Ints = vcc::View<int, vcc::m<N>>;
[[device]] void inner(Ints) {}
[[device]] void launches(Ints x) { vcc::launch<inner>(x); }  // error: launch
[[device]] void waits(vcc::Context& ctx) { ctx.sync(); }     // error: wait
[[device]] void reads_back(Ints x) { x.to_host().get(); }    // error: host|wait
[[device]] void allocates_in_loop(vcc::Context& ctx, Ints x) {
  vcc::parallel_for(x.extent(N), [&](vcc::Index i) {
    auto scratch = ctx.alloc<int, vcc::m<N>>(N(i));          // error: alloc parallel
    x(i) = scratch.view()(0);
  });
}
[[device]] void prints_in_loop(Ints x) {
  vcc::parallel_for(x.extent(N), [&](vcc::Index i) {         // via: I/O|output prints_in_loop
    std::putchar(x(i));                                      // error: I/O|output
  });
}
[[device]] void sorts_in_loop(vcc::Context& ctx, Ints x) {
  vcc::parallel_for(3, [&](vcc::Index) { vcc::sort(ctx, x); });  // error: sort parallel
})";

constexpr const char* no_body = R"(
namespace library { int elsewhere(float x); }
int wrapper() { return ^library::elsewhere(1); }         // error: library::elsewhere body|definition
[[vcc::device]] int calls_it() { return ^wrapper(); }    // via: library::elsewhere
)";

constexpr const char* innocent = R"(
#include <cstdio>
#include <vector>
int visits;
int shared(int n) { return n + 1; }
int host_side(int n) {
  if (n < 0) throw n;
  std::putchar(++visits);
  return n == 0 ? shared(std::vector<int>(4)[0]) : host_side(n - 1);
}
template <bool Loud>
[[vcc::device]] int quiet(int n) {
  if constexpr (Loud) std::putchar(n);
  return shared(n);
}
template int quiet<false>(int);
)";

const MarkedTree& tree() {
  static const MarkedTree built({{"heap.cpp", heap},
                                 {"io.cpp", input_and_output},
                                 {"throwing.cpp", throwing},
                                 {"recursion.cpp", recursion},
                                 {"pointers.cpp", pointers},
                                 {"globals.cpp", globals},
                                 {"hardware.cpp", hardware},
                                 {"stack.cpp", stack},
                                 {"host_only.cpp", host_only},
                                 {"no_body.cpp", no_body},
                                 {"innocent.cpp", innocent}});
  return built;
}

TEST_CASE("heap allocation is refused, with the chain of calls") { tree().check("heap.cpp"); }
TEST_CASE("I/O is refused") { tree().check("io.cpp"); }
TEST_CASE("throw and catch are refused") { tree().check("throwing.cpp"); }
TEST_CASE("recursion around a parallel loop is refused") { tree().check("recursion.cpp"); }
TEST_CASE("a call through a pointer to no known function is refused") { tree().check("pointers.cpp"); }
TEST_CASE("a global that may change is refused, even where it is only read") { tree().check("globals.cpp"); }
TEST_CASE("inline assembly and long double are refused") { tree().check("hardware.cpp"); }
TEST_CASE("locals that could overflow a stack are refused") { tree().check("stack.cpp"); }
TEST_CASE("launching, waiting, and allocating in a parallel loop are refused") { tree().check("host_only.cpp"); }
TEST_CASE("a function with no body in the tree is refused by its plain name") { tree().check("no_body.cpp"); }

TEST_CASE("code that no kernel reaches may do anything") {
  tree().check("innocent.cpp");
  CHECK(tree().project().has("vcc-out/main/quiet.bin"));
}

TEST_CASE("a refused kernel gets no artifact") {
  for (const auto& file : fs::directory_iterator(tree().project().path() / "vcc-out/main")) {
    const std::string name = file.path().filename();
    CAPTURE(name);
    CHECK((file.path().extension() != ".bin" || name == "quiet.bin" || name == "inner.bin"));
  }
}

}  // namespace
}  // namespace vcc::test
