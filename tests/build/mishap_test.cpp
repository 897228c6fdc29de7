// A build that crashes, runs away, is interrupted, or meets another.
#include <array>
#include <ctime>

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
  tree.build("--target opencl");
  CHECK(tree.refusal("--timeout 0.001") ==
        Mentions{"a.cpp:3:18: error: vcc could not compile the kernel 'slow'", "within 0.001 s", "--timeout"});
  CHECK(!tree.has("vcc-out/main/slow.bin"));
  CHECK(tree.build().compiled == Names{"slow"});
}

TEST_CASE("the time limit holds in a worker's own child, where SPIR-V is made") {
  const auto spin = [] {
    for (const volatile bool forever = true; forever;) {
    }
    return std::string();
  };
  std::string said;
  double spent = 0;
  build::run_in_workers(
      {.seconds = 0.05}, 1, [&](std::size_t) { return contained(spin, 60); },
      [&](std::size_t) -> double& { return spent; },
      [&](std::size_t, const build::Reply& reply) { said = reply.text; });
  CHECK(said == Mentions{"within 0.05 s", "--timeout"});
}

TEST_CASE("the pieces of one kernel share its time limit") {
  // Each takes 0.6 of the limit in processor time, however fast the machine is.
  const auto work = [](std::size_t) {
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC * 3 / 10;) {
    }
    return std::string("done");
  };
  for (const unsigned processes : {1U, 2U}) {
    std::array<double, 2> spent{};
    std::array<int, 2> done{};
    build::run_in_workers(
        {processes, 0.5}, 3, work, [&](std::size_t piece) -> double& { return spent[piece / 2]; },
        [&](std::size_t piece, const build::Reply& reply) { done[piece / 2] += reply.failed ? 0 : 1; });
    CHECK(done == std::array{1, 1});
  }
}

TEST_CASE("a signal while vcc run builds leaves no folder") {
  const Tree tree;
  tree.write("a.cpp", "#define PIPE \".pipe\"\n#include PIPE\n" + answer_is("1"));
  for (const std::string signal : {"INT", "TERM"}) {
    const Outcome outcome =
        tree.run(cat("rm -f .pipe; mkfifo .pipe; mkdir -p .tmp; TMPDIR=$PWD/.tmp env --default-signal=INT vcc run . & "
                     "exec 3>.pipe; kill -",
                     signal, " $!; wait $!; echo $?; ls -A .tmp"));
    CHECK(outcome.out == (signal == "INT" ? "130\n" : "143\n"));
  }
}

TEST_CASE("output that cannot be written is an error in every command") {
  const Tree tree;
  tree.write("a.cpp", answer_is("1"));
  for (const std::string command :
       {"build", "inspect vcc-out", "devices --json", "cache list", "warmup", "manual man", "--help"}) {
    CAPTURE(command);
    const Outcome outcome = tree.run(cat("vcc ", command, " >/dev/full"));
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Mentions{"cannot write to standard output"});
  }
  CHECK(tree.must("(ulimit -f 1; vcc manual man -o page; echo $?) 2>&1 | cat").out ==
        Mentions{"cannot write page", "\n1\n"});
}

TEST_CASE("a depfile's paths may hold what Make would take for syntax" * doctest::skip(!is_installed("make"))) {
  const Tree tree;
  tree.write("a.cpp", answer_is("ONE + TWO", "#include \"c:d/one.hpp\"\n#include \"e;f|g/two.hpp\""));
  tree.write("c:d/one.hpp", "#define ONE 1\n");
  tree.write("e;f|g/two.hpp", "#define TWO 2\n");
  tree.write("Makefile",
             "stamp:\n\tvcc build a.cpp --depfile stamp.d --depfile-target stamp && touch stamp\n-include stamp.d\n");
  tree.must("make");
  CHECK(tree.run("make -q").status == 0);
  for (const std::string header : {"c:d/one.hpp", "e;f|g/two.hpp"})
    CHECK(tree.run(cat("touch -d tomorrow '", header, "'; make -q; status=$?; touch -d yesterday '", header,
                       "'; exit $status"))
              .status == 1);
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
