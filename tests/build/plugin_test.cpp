// The Clang plugin.
#include <sstream>

#include "build/tree.hpp"

namespace vcc::test {
namespace {

const std::string clang =
    shell_quoted(VCC_CLANG) + " -std=c++20 -fplugin=$(pkg-config --variable=plugin vcc) $(pkg-config --cflags vcc) ";

Names diagnostics_in(const std::string& output) {
  Names lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);)
    if (line.find(": error: ") != std::string::npos || line.find(": note: ") != std::string::npos)
      lines.push_back(line);
  return lines;
}

TEST_CASE("an ordinary compile gives the diagnostics of vcc build, and no object") {
  const Tree tree;
  tree.write("a.cpp", answer_is("helper()", "int helper();") + "[[device]] void pointer(int**) {}\n");
  tree.write("helper.cpp", "int counter;\nint helper() { return ++counter; }\n");
  const Outcome outcome = tree.run(clang + "-c a.cpp");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Mentions{"helper.cpp:2:23: error: ", "mutable global", "a.cpp:5:", "no pointer"});
  CHECK(diagnostics_in(outcome.err) == diagnostics_in(tree.refusal()));
  CHECK(!tree.has("a.o"));
}

TEST_CASE("on request it writes the artifacts of vcc build, with the compile's flags") {
  const Tree tree;
  tree.write("a.cpp", answer_is("helper() + VALUE + forced + (char(-1) > 0)", "int helper();"));
  tree.write("helper.cpp", "int helper() { return 100; }\n");
  tree.write("forced.hpp", "#pragma once\nconstexpr int forced = 1000;\n");
  const std::string flags = "-DVALUE=10 -funsigned-char -include forced.hpp";
  tree.must(cat(clang, flags, " -Wall -Werror -fplugin-arg-vcc-out=emitted -c a.cpp helper.cpp"));
  CHECK(tree.has("a.o"));
  CHECK(tree.answer("emitted") == "1111");
  tree.build("-- " + flags);
  CHECK((tree.read("emitted/main/answer.bin") == tree.read("vcc-out/main/answer.bin")));

  tree.write("a.cpp", "int answer() { return 0; }\n");
  tree.must(clang + "-fplugin-arg-vcc-out=emitted -c a.cpp");
  CHECK(!tree.has("emitted/main/answer.bin"));
}

TEST_CASE("a helper that it cannot find is an error only once it knows the tree") {
  const Tree tree;
  tree.write("a.cpp", answer_is("helper()", "int helper();"));
  CHECK(tree.must(clang + "-c a.cpp").err == Mentions{"warning: ", "no body", "-fplugin-arg-vcc-tree"});
  CHECK(tree.run(clang + "-c a.cpp -fplugin-arg-vcc-tree=.").err == Mentions{"error: ", "no body"});
  CHECK(tree.run(clang + "-c a.cpp -fplugin-arg-vcc-output=x").err ==
        Mentions{"no -fplugin-arg-vcc-output=x", "out=DIR"});
  CHECK(!tree.has("vcc-out"));
}

}  // namespace
}  // namespace vcc::test
