#include "edf/kernel_name.hpp"

#include <vcc/vcc.hpp>

#include <string>
#include <typeinfo>

#include "harness/checks.hpp"

void global_function() {}
template <class T>
void global_template(T) {}

namespace demo {

namespace blas {
void axpy(float) {}
}  // namespace blas

inline namespace v2 {
void versioned() {}
}  // namespace v2

namespace {
void hidden() {}
}  // namespace

static void internal() {}
void größe() {}  // NOLINT(readability-identifier-naming)

struct Filters {
  static void blur() {}
};

template <class T, int Size>
struct Box {
  static void open(T) {}
  struct Lid {
    template <class U>
    static void lift(U, Filters) {}
  };
};

template <class T>
void takes_class(T, Filters) {}
template <auto A>
void along(vcc::View<float, vcc::m<A>>) {}

struct Number {
  friend void operator+(Number, Number);
};
void operator+(Number, Number) {}

}  // namespace demo

namespace vcc {
namespace {

using test::error_of;
using test::Mentions;

template <auto Kernel>
edf::KernelName name_of() {
  return edf::parse_kernel_name(typeid(detail::KernelId<Kernel>).name());
}

template <auto Kernel>
std::string path_of() {
  return name_of<Kernel>().artifact_path("out");
}

void in_own_namespace() {}

TEST_CASE("kernel_path drops the first segment and joins the rest") {
  CHECK(kernel_path("out", "pkg", "demo::sub::mod", "f") == "out/pkg/sub__mod__f.bin");
  CHECK(kernel_path("out", "pkg", "demo", "f") == "out/pkg/f.bin");
  CHECK(kernel_path("out", "pkg", "", "f") == "out/pkg/f.bin");
  CHECK(kernel_path("/a b/out/", "demo", "demo::blas", "axpy") == "/a b/out/demo/blas__axpy.bin");
}

TEST_CASE("a global function is in the package main") {
  CHECK(path_of<global_function>() == "out/main/global_function.bin");
  CHECK(path_of<global_template<demo::Filters>>() == "out/main/global_template.bin");
}

TEST_CASE("the module path holds every enclosing namespace and class") {
  CHECK(path_of<demo::blas::axpy>() == "out/demo/blas__axpy.bin");
  CHECK(path_of<demo::versioned>() == "out/demo/v2__versioned.bin");
  CHECK(path_of<demo::hidden>() == "out/demo/anon__hidden.bin");
  CHECK(path_of<demo::internal>() == "out/demo/internal.bin");
  CHECK(path_of<demo::größe>() == "out/demo/größe.bin");
  CHECK(path_of<demo::Filters::blur>() == "out/demo/Filters__blur.bin");
  CHECK(path_of<in_own_namespace>() == "out/vcc/anon__in_own_namespace.bin");
  CHECK(name_of<demo::blas::axpy>().qualified() == "demo::blas::axpy");
}

TEST_CASE("template arguments are no part of a path") {
  using Nested = demo::Box<demo::Box<demo::Filters, 1>, 2>;
  CHECK(path_of<demo::Box<int, 3>::open>() == "out/demo/Box__open.bin");
  CHECK(path_of<Nested::open>() == "out/demo/Box__open.bin");
  CHECK(path_of<Nested::Lid::lift<Nested>>() == "out/demo/Box__Lid__lift.bin");
  CHECK(path_of<demo::takes_class<demo::Filters>>() == "out/demo/takes_class.bin");
  CHECK(path_of<demo::along<Axis<"Row", 8>{}>>() == "out/demo/along.bin");
}

TEST_CASE("instantiations that differ in one constant have different ids") {
  CHECK(name_of<demo::Box<int, 3>::open>().id != name_of<demo::Box<int, 4>::open>().id);
}

TEST_CASE("the mark of internal linkage, on which compilers differ, is no part of an id") {
  CHECK(edf::parse_kernel_name("N3vcc6detail8KernelIdIXadL_ZN4demoL1fEvEEEE").id ==
        edf::parse_kernel_name("N3vcc6detail8KernelIdIXadL_ZN4demo1fEvEEEE").id);
}

TEST_CASE("what has no path is refused") {
  struct Local {
    static void f() {}
  };
  CHECK(error_of(name_of<Local::f>) == Mentions{"named function"});
  CHECK(error_of(name_of<(&demo::operator+)>) == Mentions{"named function"});
  for (const char* text : {"", "N3vcc6detail8KernelIdIXadL_Z", "N3vcc6detail8KernelIdIXadL_ZN99a"})
    CHECK(error_of([&] { edf::parse_kernel_name(text); }) == Mentions{"named function"});
}

}  // namespace
}  // namespace vcc
