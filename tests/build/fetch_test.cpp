// vcc as a part of another project, from a git URL.
#include "build/tree.hpp"
#include "support/machine.hpp"

namespace vcc::test {
namespace {

// Bytes of each pair of signs, at their extremes. The status is the number of products that are wrong.
constexpr const char* byte_products = R"(#include <vcc/vcc.hpp>
using namespace vcc;
inline constexpr Axis<"I", 37> I;
inline constexpr Axis<"J", 37> J;
template <class L, class R>
[[device]] void multiply(View<const L, m<I, J>> a, View<const R, m<I, J>> b, View<int, m<I, J>> c) {
  parallel_for(37, 37, [&](Index i, Index j) { c(i, j) = reduce_sum(37, [&](Index k) { return a(i, k) * b(k, j); }); });
}
template <class T>
auto bytes(Context& ctx) {
  std::vector<T> cells(37 * 37);
  for (unsigned i = 0; i < cells.size(); ++i) cells[i] = T(i % 2 == 0 ? i * i : 127 + i % 3 + (i % 5 == 0) * 128);
  return HostTensor<T, m<I, J>>::from_vector(cells).to_hbm(ctx);
}
template <class L, class R>
int is_wrong() {
  const auto on = [](const char* device) {
    Context ctx(device);
    auto c = ctx.alloc<int, m<I, J>>();
    launch<multiply<L, R>>(bytes<L>(ctx), bytes<R>(ctx), c);
    return c.to_host().get().to_vector();
  };
  return on("native") != on("cpu");
}
int main() {
  using S = signed char;
  using U = unsigned char;
  return is_wrong<S, S>() + is_wrong<S, U>() + is_wrong<U, S>() + is_wrong<U, U>();
}
)";

// The acceptance program `tour` and the one above, in a project that has set no build type.
void write_project(const Tree& tree) {
  tree.must(
      cat("mkdir ../origin && cd ../origin && for part in CMakeLists.txt include lib plugin scripts tools; do cp -r ",
          shell_quoted(VCC_SOURCE_FOLDER),
          "/$part .; done && git init -q -b main && git add . && "
          "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm all"));
  tree.must(cat("cp -r ", shell_quoted(VCC_SOURCE_FOLDER "/tests/acceptance"), " ."));
  tree.write("bytes.cpp", byte_products);
  tree.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(demo CXX)
include(FetchContent)
FetchContent_Declare(vcc GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/../origin GIT_TAG main)
FetchContent_MakeAvailable(vcc)
if(CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "vcc has changed this project's build type")
endif()
add_executable(app acceptance/tour/main.cpp)
target_link_libraries(app PRIVATE vcc::runtime_static)
vcc_add_kernels(app)
add_executable(bytes bytes.cpp)
target_link_libraries(bytes PRIVATE vcc::runtime_static)
vcc_add_kernels(bytes)
)");
}

// The runtime is built by GCC without LLVM, and for AArch64 where that can be run.
TEST_CASE("FetchContent builds the runtime alone, beside an installed compiler" * doctest::skip(!is_installed("git"))) {
  const Tree tree;
  write_project(tree);
  const bool crosses = is_installed("aarch64-linux-gnu-g++") && is_installed("qemu-aarch64");
  if (!crosses) MESSAGE("skipped the build for AArch64, which needs aarch64-linux-gnu-g++ and qemu-aarch64");
  tree.must(cat(cmake,
                " -B build -G Ninja -DVCC_EXECUTABLE=\"$(command -v vcc)\" "
                "-DVCC_WERROR=ON -DCMAKE_CXX_FLAGS=-O0 -DCMAKE_EXE_LINKER_FLAGS=-static ",
                crosses ? "-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 "
                          "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc"
                        : ""));
  tree.must(cmake + " --build build --target app bytes --parallel 2");
  CHECK(tree.must(cat("VCC_FALLBACK=error ", crosses ? "qemu-aarch64 " : "", "build/app")).err == "");
  if (!crosses) return;
  // Only the first has dot products.
  for (const char* processor : {"neoverse-n1", "cortex-a53"})
    CHECK(tree.must(cat("VCC_FALLBACK=error qemu-aarch64 -cpu ", processor, " build/bytes")).err == "");
}

// It takes as long as all the rest of the tests.
TEST_CASE("FetchContent builds the compiler as well" * doctest::skip(!environment("VCC_SLOW_TESTS"))) {
  const Tree tree;
  write_project(tree);
  tree.must(cat(cmake, " -B build -G Ninja -DVCC_WERROR=ON && ", cmake, " --build build --parallel 2"));
  CHECK(tree.must("VCC_FALLBACK=error build/app").err == "");
}

}  // namespace
}  // namespace vcc::test
