// Which files of a tree are parsed.
#include "build/tree.hpp"

namespace vcc::test {
namespace {

TEST_CASE("only files that reach a kernel or define its helper are parsed, so a broken one does no harm") {
  const Tree tree;
  tree.write("include/helper.hpp", "namespace lib { int helper(int); inline int twice(int x) { return 2 * x; } }\n");
  tree.write("src/kernel.cpp", answer_is("lib::twice(lib::helper(1))", "#include <helper.hpp>"));
  tree.write("src/helper.cpp",
             "#include <helper.hpp>\nextern \"C\" int base(void);\n"
             "int lib::helper(int x) { return x + base(); }\n");
  tree.write("src/base.c", "int base(void) { int class = 20; return class; }\n");
  tree.write("src/caller.cpp", "#include <helper.hpp>\nint call() { return lib::twice(lib::helper(broken)); }\n");
  tree.write("src/namesake.cpp", "namespace other { int helper(int) { broken } }\n");
  tree.write("src/host.cpp", "#include <vcc/vcc.hpp>\n#include <absent.h>\n// [[device]]\n");
  tree.write("src/font.c", "#define OF(c) (c)->device\n#include FT_FREETYPE_H\n");
  for (const char* skipped : {"build/a.cpp", ".git/a.cpp", "out/a.cpp"}) tree.write(skipped, answer_is("broken"));
  tree.write("out/CMakeCache.txt", "");
  const Built built = tree.build();
  CHECK(built.parsed == 4);
  CHECK(built.messages == "");
  CHECK(tree.answer() == "42");

  tree.edit("src/helper.cpp", "x + base()", "misspelt");
  const std::string errors = tree.refusal();
  CHECK(errors == Mentions{"src/helper.cpp:3:", "misspelt", "'lib::helper', which has no body"});
  CHECK(occurrences(errors, "caller.cpp") == 0);
}

TEST_CASE("a helper is found however it is defined") {
  const Tree tree;
  tree.write("parts.hpp", R"(
#define DEFINE(name, value) int name() { return value; }
#define PASTE(name) int get_##name() { return 4; }
int by_macro(); int get_pasted(); int stb_style();
template <class T> struct Box { T get() const; };
struct Shape { virtual int sides() const; };
struct Money { int cents; };
Money operator+(Money, Money);
#ifdef IMPLEMENTATION
int stb_style() { return 32; }
#endif
)");
  tree.write("kernel.cpp",
             answer_is("by_macro() + Box<int>().get() + get_pasted() + static_cast<const Shape&>(Shape()).sides()"
                       " + (Money{} + Money{}).cents + stb_style()",
                       "#include \"parts.hpp\""));
  tree.write("box.ipp", "template <class T> T Box<T>::get() const { return 2; }\n");
  for (const auto& [file, text] :
       std::map<std::string, std::string>{{"macro", "DEFINE(by_macro, 1)"},
                                          {"box", "#include \"box.ipp\"\ntemplate struct Box<int>;"},
                                          {"pasted", "PASTE(pasted)"},
                                          {"shape", "int Shape::sides() const { return 8; }"},
                                          {"money", "Money operator+(Money, Money) { return {16}; }"}})
    tree.write(file + ".cpp", "#include \"parts.hpp\"\n" + text + '\n');
  tree.write("stb.cpp", "#define IMPLEMENTATION\n#include \"parts.hpp\"\n");
  tree.build();
  CHECK(tree.answer() == "63");
}

TEST_CASE("a second definition is noticed in a file that has nothing else to do with kernels") {
  const Tree tree;
  tree.write("scale.hpp", "#ifndef SCALE\n#define SCALE 1\n#endif\ninline int scale() { return SCALE; }\n");
  tree.write("kernel.cpp", answer_is("scale()", "#include \"scale.hpp\""));
  tree.build();
  tree.write("other.cpp", "inline int scale() { return 2; }\nint use() { return scale(); }\n");
  CHECK(tree.refusal() == Mentions{"two different definitions", "kernel.cpp", "other.cpp"});
  tree.write("other.cpp", "#define SCALE 2\n#include \"scale.hpp\"\nint use() { return scale(); }\n");
  CHECK(tree.refusal() == Mentions{"two different definitions", "kernel.cpp", "other.cpp"});
}

TEST_CASE("a weak definition gives way, as it does in the program") {
  const Tree tree;
  tree.write("a.cpp", answer_is("hook()", "[[gnu::weak]] int hook() { return 1; }"));
  tree.build();
  CHECK(tree.answer() == "1");
  tree.write("b.cpp", "int hook() { return 2; }\n");
  tree.build();
  CHECK(tree.answer() == "2");
}

TEST_CASE("a kernel is reached through a macro, a flag, or an include of either kind") {
  const Tree tree;
  tree.write("libs/marks/include/marks.hpp", prelude + "#define KERNEL [[device]]\n");
  tree.write("a.cpp", "#include <marks.hpp>\nKERNEL void by_macro() {}\n");
  tree.write("body.inc", "[[device]] void computed() {}\n");
  tree.write("b.cpp", prelude + "#define BODY \"body.inc\"\n#include BODY\n");
  tree.write("c.cpp", prelude + "#ifdef MARK\nMARK void by_flag() {}\n#endif\n");
  CHECK(tree.build().compiled == Names{"by_macro", "computed"});
  CHECK(tree.build("-- '-DMARK=[[device]]'").compiled == Names{"by_flag"});
}

TEST_CASE("CRLF, a byte-order mark, odd names and symbolic links that loop all work") {
  const Tree tree("Größe $(x) #1; 'a'");
  tree.write("核 心.cpp", "\xef\xbb\xbf#include \"é è.hpp\"\r\n[[device]] int \\\r\nanswer() { return größe(); }\r\n");
  tree.write("é è.hpp", "\xef\xbb\xbf#pragma once\r\n#include \"loop/é è.hpp\"\r\n" + prelude + "int größe();\r\n");
  tree.write("../outside/-latin\xe9.cpp", "// \xe9\r\nint größe() { return 7; }");
  tree.must(
      "ln -s . loop && ln -s .. up && ln -s self self && ln -s nowhere gone.cpp && ln -s ../outside linked && "
      "ln -s '核 心.cpp' again.cpp && mkfifo pipe.cpp");
  CHECK(tree.build().parsed == 2);
  CHECK(tree.answer() == "7");
  CHECK(tree.build().parsed == 0);
}

TEST_CASE("a UTF-16 file with a kernel is named, with the remedy") {
  const Tree tree;
  std::string wide = "\xff\xfe";
  for (const char letter : answer_is("1")) wide += {letter, '\0'};
  tree.write("a.cpp", wide);
  CHECK(tree.refusal() == Mentions{"a.cpp: error: ", "UTF-16", "UTF-8"});
}

}  // namespace
}  // namespace vcc::test
