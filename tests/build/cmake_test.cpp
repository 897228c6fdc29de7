// find_package(vcc) and vcc_add_kernels.
#include "build/tree.hpp"

namespace vcc::test {
namespace {

constexpr const char* top = R"(cmake_minimum_required(VERSION 3.21)
project(demo CXX)
find_package(vcc 0.1 REQUIRED)
add_subdirectory(libs)
vcc_add_kernels(shared FAST_MATH)

add_custom_command(OUTPUT made.hpp COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/made.in made.hpp DEPENDS made.in VERBATIM)
add_custom_command(OUTPUT made.cpp COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/source.in made.cpp VERBATIM)
add_executable(app main.cpp made.hpp $<$<PLATFORM_ID:Linux>:${CMAKE_BINARY_DIR}/made.cpp>)
vcc_add_kernels(app)
target_link_libraries(app PRIVATE vcc::runtime archive shared "$<$<BOOL:OFF>:m;rival>" "$<$<BOOL:ON>:m;helpers>")
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS OWN=${OWN})

add_library(rival EXCLUDE_FROM_ALL rival.cpp)
)";

constexpr const char* libraries = R"(add_library(helpers STATIC helper.cpp)
target_precompile_headers(helpers PRIVATE "the base.hpp")
add_library(archive STATIC archive.cpp)
add_library(shared SHARED shared.cpp)
target_link_libraries(archive PRIVATE vcc::runtime)
target_link_libraries(shared PRIVATE vcc::runtime)
vcc_add_kernels(archive)
)";

// The original body gives 0, so only compiled code can print the value.
std::string launching(const std::string& function, const std::string& kernel, const std::string& value) {
  return cat("#include <vcc/attribute.hpp>\n#include <vcc/launch.hpp>\n[[device]] static int ", kernel,
             "() {\n#ifdef __VCC__\nreturn ", value, ";\n#endif\nreturn 0; }\nint ", function,
             "() { return vcc::launch<", kernel, ">().get(); }\n");
}

void check_generator(const std::string& generator, const std::string& program) {
  const Tree tree("a project (1)");
  tree.must(cat(cmake, " --install ", shell_quoted(VCC_BUILD_FOLDER), " --prefix '../my prefix'"));
  tree.write("CMakeLists.txt", top);
  tree.write("made.in", "constexpr int made = 10;\n");
  tree.write("main.cpp",
             "#include <cstdio>\n#include \"made.hpp\"\nint zero(), helper(), from_archive(), from_shared();\n" +
                 launching("own", "kernel", "OWN + made + helper() + zero()") +
                 "int main() { std::printf(\"%d %d %d\", own(), from_archive(), from_shared()); }\n");
  tree.write("source.in", "int zero() { return 0; }\n");
  tree.write("rival.cpp", "int helper() { return -1; }\n");
  tree.write("libs/CMakeLists.txt", libraries);
  tree.write("libs/the base.hpp", "constexpr int base = 100;\n");
  tree.write("libs/helper.cpp", "int helper() { return base; }\n");
  tree.write("libs/archive.cpp", launching("from_archive", "archived", "2"));
  tree.write("libs/shared.cpp", launching("from_shared", "kernel", "3"));

  const std::string build = cmake + " --build 'my build'";
  const std::string run = "VCC_FALLBACK=error 'my build'/" + program;
  tree.must(
      cat(cmake, " -B 'my build' -G ", shell_quoted(generator), " -DCMAKE_PREFIX_PATH=\"$PWD/../my prefix\" -DOWN=1"));
  tree.must(build);
  CHECK(tree.must(run).all() == "111 2 3");
  CHECK(occurrences(tree.must(build).out, "Building") == 0);

  tree.edit("libs/the base.hpp", "100", "200");
  const std::string second = tree.must(build).out;
  CHECK(occurrences(second, "Building the kernels") == 1);
  CHECK(tree.must(run).all() == "211 2 3");

  tree.must("mv 'libs/the base.hpp' libs/renamed.hpp && sed -i 's/the base/renamed/' libs/CMakeLists.txt");
  tree.must(cmake + " 'my build' -DOWN=4");
  // Of the embedded files, only the program's own has changed.
  CHECK(occurrences(tree.must(build).out, "/kernels_") == 1);
  CHECK(tree.must(run).all() == "214 2 3");
  CHECK(occurrences(tree.must(build).out, "Building") == 0);

  tree.edit("libs/archive.cpp", "return 2", "return *new int");
  for (int again = 0; again < 2; ++again) CHECK(tree.run(build).all() == Mentions{"archive.cpp:5:", "heap"});
}

TEST_CASE("under Ninja, a program and its static and shared libraries each embed their own kernels") {
  check_generator("Ninja", "app");
}

TEST_CASE("under Make too" * doctest::skip(!is_installed("make"))) { check_generator("Unix Makefiles", "app"); }

TEST_CASE("a call from another folder is refused for a target that generates its sources") {
  const Tree tree;
  tree.write("CMakeLists.txt", cat("cmake_minimum_required(VERSION 3.21)\nproject(p CXX)\ninclude(\"",
                                   VCC_SOURCE_FOLDER "/scripts/cmake/vcc-add-kernels.cmake\")\n",
                                   "add_subdirectory(sub)\nvcc_add_kernels(app)\n"));
  tree.write("sub/CMakeLists.txt", "add_custom_command(OUTPUT a.cpp COMMAND true)\nadd_executable(app a.cpp)\n");
  CHECK(tree.run(cmake + " -B build").err == Mentions{"'app' has generated sources", "sub/CMakeLists.txt"});
}

TEST_CASE("a wrong call of vcc_add_kernels stops the configuration") {
  const Tree tree;
  tree.write("CMakeLists.txt",
             cat("cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\ninclude(\"",
                 VCC_SOURCE_FOLDER "/scripts/cmake/vcc-add-kernels.cmake\")\nvcc_add_kernels(${CALL})\n"));
  CHECK(tree.run(cmake + " -B build -DCALL=absent").err == Mentions{"'absent' is not an executable or library"});
  CHECK(tree.run(cmake + " -B build '-DCALL=app;FASTMATH'").err == Mentions{"'FASTMATH' is not FAST_MATH"});
}

}  // namespace
}  // namespace vcc::test
