// A build that crashes, runs away, is interrupted, or meets another.
#include "build/tree.hpp"
#include "build/workers.hpp"
#include "support/contain.hpp"

namespace vcc::test {
namespace {

TEST_CASE("a crash in Clang names its file, and spares the others") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  tree.write("b.cpp", "#pragma clang __debug crash\n[[device]] void f() {}\n");
  CHECK(tree.refusal("-j 1") == Mentions{"b.cpp: error: the compiler crashed"});
  CHECK(tree.answer() == "1");
}

TEST_CASE("a runaway in LLVM names its kernel, which loses its old code and is tried again") {
  const Tree tree;
  std::string sum = "x";
  for (int i = 0; i < 20; ++i) sum += cat(" + __builtin_sinf(x + ", i, ')');
  tree.write("a.cpp", cat(prelude, "[[device]] float slow(float x) { return ", sum, "; }\n"));
  tree.build("--check");
  CHECK(tree.refusal("--check --fast-math --timeout 0.001") ==
        Mentions{"a.cpp:3:18: error: vcc could not compile the kernel 'slow'", "within 0.001 s", "--timeout"});
  CHECK(!tree.has("vcc-out/main/slow.bin"));
  CHECK(tree.build("--check --fast-math").compiled == Names{"slow"});
}

TEST_CASE("the time limit holds in a worker's own child, where SPIR-V is made") {
  const auto spin = [] {
    for (const volatile bool forever = true; forever;) {
    }
    return std::string();
  };
  std::string said;
  build::run_in_workers(
      {.seconds = 0.05}, 1, [&](std::size_t) { return contained(spin, 60); },
      [&](std::size_t, const build::Reply& reply) { said = reply.text; });
  CHECK(said == Mentions{"within 0.05 s", "--timeout"});
}

TEST_CASE("builds into one folder wait for each other, and only one does the work") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  const std::string said = tree.must("for i in 1 2 3 4; do (vcc build || echo failed) & done; wait").out;
  CHECK(occurrences(said, "built 1 kernel") == 1);
  CHECK(occurrences(said, "1 up to date") == 3);
  CHECK(tree.answer() == "1");
}

TEST_CASE("an interrupted build leaves the old artifacts and no process, and the next finishes it") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  tree.build();
  const std::string before = tree.read("vcc-out/main/answer.bin");
  // Opening the pipe to write waits until a worker has opened it to read. Once that is dead, a write fails.
  tree.write("b.cpp", "#define PIPE \".pipe\"\n#include PIPE\n");
  tree.edit("a.cpp", "return 1", "return 2");
  for (const std::string signal : {"INT", "KILL"}) {
    const Outcome outcome =
        tree.run(cat("rm -f .pipe; mkfifo .pipe; env --default-signal=INT vcc build & exec 3>.pipe; kill -", signal,
                     " $!; wait $!; echo $?; trap '' PIPE; while echo >&3; do sleep 0.01; done"));
    CHECK(outcome.out == (signal == "INT" ? "130\n" : "137\n"));
    CHECK((tree.read("vcc-out/main/answer.bin") == before));
  }
  tree.must("rm b.cpp && touch vcc-out/main/.vcc-0123.tmp");
  tree.build();
  CHECK(tree.answer() == "2");
  CHECK(tree.must("find vcc-out -name '*.tmp'").out == "");
}

TEST_CASE("a full disk is an error that names the file, and leaves whole artifacts") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  tree.build();
  const std::string before = tree.read("vcc-out/main/answer.bin");
  tree.edit("a.cpp", "return 1", "return 2");
  const Outcome full = tree.run("ulimit -f 4 && vcc build");
  CHECK(full.status == 1);
  CHECK(full.err == Mentions{"cannot write ", "/vcc-out/"});
  CHECK((tree.read("vcc-out/main/answer.bin") == before));
  CHECK(tree.must("find vcc-out -name '*.tmp'").out == "");
  tree.build();
  CHECK(tree.answer() == "2");
}

TEST_CASE("damaged records are made again") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  tree.build();
  tree.must("find vcc-out -name '*.record' -exec truncate -s -1 {} +");
  CHECK(tree.build().compiled == Names{"answer"});
  CHECK(tree.answer() == "1");
}

TEST_CASE("a kernel past a limit is refused, with the limit") {
  const Tree tree;
  std::string loops;
  for (int i = 0; i < 200; ++i) loops += cat("for (int i", i, " = 0; i", i, " < n; ++i", i, ")\n");
  tree.write("a.cpp",
             cat(prelude, "[[device]] int nested(int n) { int sum = 0;\n", loops, "sum += sum + 1; return sum; }\n", R"(
template <int N> int doubling(int x) { if constexpr (N == 0) return x * x + 1; else return doubling<N - 1>(doubling<N - 1>(x)); }
[[device]] int huge(int x) { return doubling<60>(x); }
)"));
  CHECK(tree.refusal() == Mentions{"loops nest more than 32 deep", "more than 200000 instructions"});
}

}  // namespace
}  // namespace vcc::test
