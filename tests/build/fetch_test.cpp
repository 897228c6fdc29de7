// vcc as a part of another project, from a git URL.
#include "build/tree.hpp"
#include "support/machine.hpp"

namespace vcc::test {
namespace {

// The acceptance program `tour`, in a project that has set no build type.
void write_project(const Tree& tree) {
  tree.must(
      cat("mkdir ../origin && cd ../origin && for part in CMakeLists.txt include lib plugin scripts tools; do cp -r ",
          shell_quoted(VCC_SOURCE_FOLDER),
          "/$part .; done && git init -q -b main && git add . && "
          "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm all"));
  tree.must(cat("cp -r ", shell_quoted(VCC_SOURCE_FOLDER "/tests/acceptance"), " ."));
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
  tree.must(cmake + " --build build --target app --parallel 2");
  CHECK(tree.must(cat("VCC_FALLBACK=error ", crosses ? "qemu-aarch64 " : "", "build/app")).err == "");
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
