// compile_commands.json.
#include "build/tree.hpp"

namespace vcc::test {
namespace {

// Pairs of a file and its flags, as a build in `folder` would list them.
void write_database(const Tree& tree, const std::vector<std::pair<std::string, std::string>>& commands,
                    const std::string& folder = "build") {
  edf::Json entries = edf::Json::array();
  for (const auto& [file, flags] : commands)
    entries.push_back({{"directory", (tree.path() / folder).string()},
                       {"file", "../" + file},
                       {"command", cat("ccache g++ ", flags, " -c ../", file, " -o ", file, ".o")}});
  tree.write(folder + "/compile_commands.json", entries.dump(1));
}

TEST_CASE("each file gets its own flags, through response files and past a precompiled header that Clang cannot read") {
  const Tree tree;
  tree.write("src/a.cpp", answer_is("LEVEL + forced + helper() + (char(-1) > 0)", "int helper();"));
  tree.write("lib/b.cpp", "#include <b.hpp>\nint helper() { int concept = LEVEL; return concept * b; }\n");
  tree.write("my headers/b.hpp", "constexpr int b = 1000;\n");
  tree.write("build/forced.hpp", "constexpr int forced = 100;\n");
  tree.write("build/forced.hpp.gch", "gpch+014 of another compiler");
  tree.write("build/outer.rsp", "\xef\xbb\xbf-DLEVEL=2\r\n@inner.rsp\r\n");
  tree.write("build/inner.rsp", "-I\"../my headers\"");
  write_database(tree, {{"src/a.cpp",
                         "-DLEVEL=10 -include forced.hpp -funsigned-char -Werror -Wlogical-op -flto=auto "
                         "-fsanitize=address -fipa-pta -march=native"},
                        {"lib/b.cpp", "-std=c++17 @outer.rsp"},
                        {"unrelated.cpp", "@absent.rsp -m32"}});
  CHECK(tree.build().messages == "");
  CHECK(tree.answer() == "2111");

  tree.edit("build/outer.rsp", "LEVEL=2", "LEVEL=3");
  CHECK(tree.build().parsed == 1);
  CHECK(tree.answer() == "3111");
  tree.edit("build/compile_commands.json", "-Werror", "-O1");
  CHECK(tree.build().parsed == 0);

  // The helper is outside the folder that is named, and the database is above it.
  CHECK(tree.must("vcc build src -o part").out == Mentions{"with the flags of build/compile_commands.json"});
  CHECK(tree.answer("part") == "3111");
  tree.write("build/inner.rsp", "@outer.rsp");
  CHECK(tree.refusal() == Mentions{"lib/b.cpp: error: ", "leads back to itself"});
}

TEST_CASE("a file that is not listed cannot spoil the build, and its kernels get a neighbour's flags") {
  const Tree tree;
  tree.write("a.cpp", answer_is("helper()", "int helper();"));
  tree.write("linux.cpp", "int helper() { return 1; }\n");
  tree.write("windows.cpp", "int helper() { return 2; }\n");
  tree.write("windows_kernel.cpp", "#include <windows.h>\n[[device]] void f() {}\n");
  tree.write("new.cpp", prelude + "[[device]] int added() { return VALUE; }\n");
  write_database(tree, {{"a.cpp", "-DVALUE=1"}, {"linux.cpp", "-DVALUE=1"}});
  const Built built = tree.build();
  CHECK(built.compiled == Names{"added", "answer"});
  CHECK(built.messages == Mentions{"warning: windows_kernel.cpp is not in build/compile_commands.json", "windows.h"});
  CHECK(tree.answer() == "1");

  tree.write("linux.cpp", "int helper() { return misspelt; }\n");
  CHECK(tree.refusal() == Mentions{"misspelt", "needs 'helper' from ", "linux.cpp, which does not compile"});
  tree.write("linux.cpp", "");
  CHECK(tree.build().messages == Mentions{"warning: the kernel 'answer' needs 'helper'", "windows.cpp:1:"});
}

TEST_CASE("a file means what it does to its compiler: by its default standard, its -x, and its own folders") {
  const Tree tree;
  tree.write("a.cu", answer_is("helper()", "int helper();"));
  tree.write("b.cpp", "int helper() { return __cplusplus / 100 + forced; }\n");
  tree.write("lib/forced.h", "const int forced = 10000;\n");
  tree.write("forced.h", "const int forced = 20000;\n");
  write_database(tree, {{"a.cu", "-x c++"}, {"b.cpp", "-I../lib -include forced.h"}});
  tree.build();
  CHECK(tree.answer() == "12017");
}

TEST_CASE("two build folders get a warning, and two commands that make a kernel differ get an error") {
  const Tree tree;
  tree.write("a.cpp", answer_is("VALUE"));
  write_database(tree, {{"a.cpp", "-DVALUE=1"}, {"a.cpp", "-DVALUE=1 -fPIC"}}, "build-one");
  write_database(tree, {{"a.cpp", "-DVALUE=1"}, {"a.cpp", "-DVALUE=2"}}, "build-two");
  CHECK(tree.build().messages == Mentions{"those of build-one/", "not of build-two/", "-p"});
  CHECK(tree.refusal("-p build-two") == Mentions{"two different definitions, from two commands for a.cpp"});
}

TEST_CASE("a bad database is an error that says where") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  CHECK(tree.refusal("-p .") == Mentions{"there is no ./compile_commands.json", "CMAKE_EXPORT_COMPILE_COMMANDS"});
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"[\n{\"directory\": \"/\",", "not valid JSON: parse error at line 2"},
           {"", "not valid JSON"},
           {"{}", "not a list"},
           {R"([{"directory": "/", "command": "g++"}])", "entry 1: it needs \"file\""},
           {R"([{"directory": "/", "file": "a.cpp", "arguments": [1]}])", "entry 1: its \"arguments\""}}) {
    tree.write("compile_commands.json", text);
    CHECK(tree.refusal() == Mentions{"compile_commands.json", words});
  }
}

TEST_CASE("Meson's database works, with its precompiled header" * doctest::skip(!is_installed("meson"))) {
  const Tree tree("a project");
  tree.write("meson.build", R"(project('p', 'cpp', default_options: ['cpp_std=c++20', 'b_lto=true', 'werror=true'])
static_library('p', 'a.cpp', cpp_pch: 'pch/all.hpp', cpp_args: ['-DTEXT="a $b"'])
)");
  tree.write("pch/all.hpp", "constexpr int precompiled = 100;\n");
  tree.write("a.cpp", answer_is("precompiled + sizeof(TEXT)"));
  for (const std::string compiler : {"g++", VCC_CLANG}) {
    tree.must(cat("rm -rf out && CXX=", shell_quoted(compiler), " meson setup out"));
    tree.build();
    CHECK(tree.answer() == "105");
  }
}

TEST_CASE("Bear's database works" * doctest::skip(!is_installed("bear"))) {
  const Tree tree;
  tree.write("a.cpp", "[[device]] int answer() { return VALUE; }\n");
  tree.must("bear -- g++ -std=c++20 -Wno-attributes -DVALUE=5 -c a.cpp");
  tree.build();
  CHECK(tree.answer() == "5");
}

}  // namespace
}  // namespace vcc::test
