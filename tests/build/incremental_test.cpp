// A rebuild does exactly what has changed.
#include "build/tree.hpp"

namespace vcc::test {
namespace {

TEST_CASE("an edit to a kernel, a helper, a header, a constant or a flag rebuilds the kernels that it changes") {
  const Tree tree;
  tree.write("a.cpp", answer_is("helper() + table[1] + EXTRA", "int helper();\nextern const int table[];") +
                          "[[device]] int neighbour() { return 1; }\n");
  tree.write("b.cpp", prelude + "[[device]] int other() { return 2; }\n");
  tree.write("helper.cpp", "#include \"base.hpp\"\nint helper() { return base; }\n");
  tree.write("base.hpp", "constexpr int base = 100;\n");
  tree.write("table.cpp", "extern const int table[] = {0, 10};\n");
  CHECK(tree.build("-- -DEXTRA=1").compiled == Names{"answer", "neighbour", "other"});
  CHECK(tree.answer() == "111");

  const auto check = [&](int parsed, const Names& compiled, const std::string& answer, int extra = 1) {
    const Built built = tree.build(cat("-- -DEXTRA=", extra));
    CHECK(built.parsed == parsed);
    CHECK(built.compiled == compiled);
    CHECK(tree.answer() == answer);
  };
  const auto written = fs::last_write_time(tree.path() / "vcc-out/main/other.bin");
  tree.must("touch *.cpp *.hpp");
  check(0, {}, "111");
  tree.edit("a.cpp", "return 1", "return 3");
  check(1, {"neighbour"}, "111");
  // The same size and the same time: only the content tells.
  tree.must("cp -p base.hpp .old && sed -i s/100/200/ base.hpp && touch -r .old base.hpp");
  check(1, {"answer"}, "211");
  tree.edit("table.cpp", "10", "20");
  check(1, {"answer"}, "221");
  tree.edit("helper.cpp", "return base;", "return base; /* a comment */");
  check(1, {}, "221");
  tree.must("mkdir lib && mv helper.cpp base.hpp lib");
  check(1, {}, "221");
  CHECK(fs::last_write_time(tree.path() / "vcc-out/main/other.bin") == written);
  check(4, {"answer"}, "222", 2);
  CHECK(tree.build("--fast-math -- -DEXTRA=2").compiled.size() == 3);
  CHECK(tree.build("--fast-math --check -- -DEXTRA=2").compiled.size() == 3);
}

TEST_CASE("a header that appears earlier in the search, or behind a link that moves, is taken up") {
  const Tree tree;
  tree.write("a.cpp", answer_is("value", "#include <value.hpp>"));
  tree.write(".one/value.hpp", "constexpr int value = 1;\n");
  tree.write(".two/value.hpp", "constexpr int value = 2;\n");
  tree.must("ln -s .one .current");
  const std::string flags = "-- -I.first -I.current";
  tree.build(flags);
  tree.must("ln -sfn .two .current");
  tree.build(flags);
  CHECK(tree.answer() == "2");
  tree.write(".first/value.hpp", "constexpr int value = 3;\n");
  tree.build(flags);
  CHECK(tree.answer() == "3");
}

TEST_CASE("another vcc rebuilds everything") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  tree.must(cat("mkdir -p .vcc/bin && cp \"$(command -v vcc)\" .vcc/bin && ln -s ",
                shell_quoted(VCC_BUILD_FOLDER "/include"), " .vcc && .vcc/bin/vcc build"));
  CHECK(tree.must(".vcc/bin/vcc build").out == Mentions{"built 0 kernels", "1 up to date"});
  CHECK(tree.must("echo >> .vcc/bin/vcc && .vcc/bin/vcc build").out == Mentions{"built 1 kernel"});
}

TEST_CASE("a deleted kernel loses its artifact, a lost artifact comes back, and other files stay") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1") + "namespace gone { [[device]] void renamed() {} }\n");
  tree.write("b.cpp", prelude + "[[device]] void unmarked() {}\n");
  tree.write("c.hpp", prelude + "[[device]] inline void deleted() {}\n");
  tree.build();
  tree.must("cd vcc-out && cp main/unmarked.bin main/backup.bin && echo mine > main/notes.bin && rm main/answer.bin");
  tree.edit("a.cpp", "namespace gone", "namespace here");
  tree.write("b.cpp", "void unmarked() {}\n");
  tree.must("rm c.hpp");
  tree.build();
  const std::string listing = "cd vcc-out && find * | sort";
  const std::string expected = "here\nhere/renamed.bin\nmain\nmain/answer.bin\nmain/backup.bin\nmain/notes.bin\n";
  CHECK(tree.must(listing).out == expected);

  tree.must("truncate -s 100 vcc-out/main/answer.bin");
  CHECK(tree.build().compiled.empty());
  CHECK(tree.answer() == "1");
}

TEST_CASE("a build with nothing to do repeats the last one's messages and status") {
  const Tree tree;
  tree.write("a.cpp", answer_is("*new int"));
  const std::string first = tree.refusal("--embed .kernels.cpp");
  CHECK(!tree.has(".kernels.cpp"));
  CHECK(first == Mentions{"a.cpp:4:", "heap"});
  CHECK(tree.refusal("--embed .kernels.cpp") == first);
}

TEST_CASE("builds of two files share a folder, unless their kernels cannot be told apart") {
  const Tree tree;
  tree.write("a.cpp", prelude + "[[device]] static int answer() { return 1; }\n");
  tree.write("b.cpp", prelude + "[[device]] static int answer() { return 2; }\n[[device]] void more() {}\n");
  tree.build("a.cpp");
  CHECK(tree.refusal("b.cpp") == Mentions{"a different kernel 'answer'", "a.cpp:3:", "b.cpp:3:"});
  tree.edit("b.cpp", "answer", "reply");
  tree.build("b.cpp");
  CHECK(tree.answer() == "1");
  CHECK(tree.has("vcc-out/main/reply.bin"));
}

TEST_CASE("two builds in different folders embed the same bytes, assertions and all") {
  const Tree here("here");
  const Tree there("somewhere else");
  for (const Tree* tree : {&here, &there}) {
    tree->write("include/check.hpp", "#include <cassert>\ninline void check(int x) { assert(x > 0); }\n");
    tree->write("src/a.cpp", prelude + "#include <check.hpp>\n[[device]] void f(int x) { check(x); assert(x < 9); }\n");
  }
  here.build("--embed .kernels.cpp");
  there.must("cd src && vcc build .. --embed ../.kernels.cpp");
  CHECK((here.read(".kernels.cpp") == there.read(".kernels.cpp")));
  CHECK(here.read("vcc-out/main/f.bin") == Mentions{"include/check.hpp"});
}

}  // namespace
}  // namespace vcc::test
