// Programs that are built, loaded or confined in other ways than the tests are.
#include <sys/prctl.h>

#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const std::string clang = shell_quoted(VCC_CLANG);
const std::string with_vcc = " -std=c++20 $(pkg-config --cflags --libs vcc)";

bool has_libcxx() {
  const std::string command = clang + " -stdlib=libc++ -include version -fsyntax-only -xc++ /dev/null 2>/dev/null";
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor): the one path is quoted
}

constexpr const char* failing_bodies = R"(
#include <cassert>
#include <cstdio>
#include <exception>
int held = 0;
struct Hold {
  Hold() { ++held; }
  ~Hold() { --held; }
};
void holds(int n) { Hold hold; require(n > 0, "plain"); }
void holds_unthrowing(int n) noexcept { holds(n); }
void swallows(int n) { try { require(n > 0, "caught"); } catch (...) {} }
void asserts(int n) noexcept { assert(n > 0); }
template <auto Body>
void report() {
  try {
    launch<Body, Cpu>(0).get();
  } catch (const Error& error) {
    std::printf("%s\n", error.what());
  }
}
int main() {
  const auto handler = std::get_terminate();
  report<holds>();
  std::printf("held %d\n", held);
  report<holds_unthrowing>();
  report<swallows>();
  report<asserts>();
  std::printf("uncaught %d, handler kept %d\n", std::uncaught_exceptions(), std::get_terminate() == handler);
  std::fflush(stdout);
  asserts(0);
})";

void check_failing_bodies(const std::string& compiler) {
  const Project project;
  write_program(project, failing_bodies);
  project.must(compiler + " main.cpp" + with_vcc);
  const Outcome outcome = project.run("./a.out");
  CHECK(outcome.out == Mentions{"plain (launch of holds)\nheld 0\nmain.cpp:9: plain (launch of holds_unthrowing)\n",
                                "main.cpp:11: caught (launch of swallows)\n",
                                "assertion failed: n > 0 (launch of asserts)\nuncaught 0, handler kept 1\n"});
  CHECK(outcome.err == Mentions{"Assertion `n > 0' failed"});
  CHECK(outcome.status == 134);
}

TEST_CASE("a failed require runs an original body's destructors, and no failure ends the program") {
  check_failing_bodies(clang + " -O2");
}

TEST_CASE("so it is from g++, with link-time optimisation" * doctest::skip(!is_installed("g++"))) {
  check_failing_bodies("g++ -O2 -flto");
}

TEST_CASE("a program may use libc++" * doctest::skip(!has_libcxx())) {
  check_failing_bodies(clang + " -stdlib=libc++");
  const Project project;
  write_program(project, R"(
#include <iostream>
[[device]] std::tuple<int, float> pick(View<const int, m<N>> x, std::array<int, 2> which) { return {x(which.at(x(0))), 0.5F}; }
int main() {
  Context ctx{Chips{1, "native"}};
  HostTensor<int, m<N>>::from_vector({1, 5, 7}, N(3)).save_npy("x.npy");
  const auto x = HostTensor<int, m<N>>::load_npy("x.npy").to_hbm(ctx);
  std::cout << Context(NpuDesc{.driver = "cpu"}).device() << ' ' << kernel_path("out", "a", "a::b", "f") << ' '
            << std::get<0>(launch<pick>(x, std::array{0, 2}).get()) << '\n';
  try {
    launch<pick>(x.slice(N, 1, 2), std::array{0, 1}).get();
  } catch (const std::exception& error) {
    std::cout << error.what();
  }
})");
  project.must(cat("vcc build -- -stdlib=libc++ && ", clang, " -stdlib=libc++ main.cpp", with_vcc));
  CHECK(project.must("VCC_FALLBACK=error ./a.out").out ==
        Mentions{"cpu out/a/b__f.bin 7\n", "the standard library threw"});
}

TEST_CASE("a library that is loaded again runs its new code, fails by assert without aborting, and leaks nothing") {
  const Project project;
  write_program(project, R"(
#include <cassert>
[[device]] static int answer(int n) { assert(n > 0); return ANSWER; }
extern "C" int entry() {
  try {
    launch<answer, Cpu>(0).get();
    return 0;
  } catch (const Error&) {
    return launch<answer>(1).get();
  }
})");
  project.write(".loader.c", R"(
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
static int call(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  const int answer = ((int (*)(void))dlsym(library, "entry"))();
  dlclose(library);
  return answer;
}
int main(void) {
  long before = 0, right = 0;
  for (int round = 0; round < 110; ++round) {
    if (round == 10) before = mallinfo2().uordblks;
    right += call("./1.so") == 1 && call("./2.so") == 2;
  }
  printf("%ld right, %ld KiB a round\n", right, ((long)mallinfo2().uordblks - before) / 100 / 1024);
})");
  project.must(cat("for n in 1 2; do vcc build main.cpp --embed .$n.cpp -o .out -- -DANSWER=$n && ", clang,
                   " -shared -fPIC -DANSWER=$n main.cpp .$n.cpp -o $n.so", with_vcc, " || exit; done; cc .loader.c"));
  CHECK(project.must("VCC_FALLBACK=error ./a.out").out == "110 right, 0 KiB a round\n");
}

constexpr int set_mdwe = 65, get_mdwe = 66;  // PR_SET_MDWE and PR_GET_MDWE, from Linux 6.3

TEST_CASE("compiled code loads where no memory may become executable" *
          doctest::skip(prctl(get_mdwe, 0, 0, 0, 0) < 0)) {
  const Project project;
  write_program(project, cat(R"(
#include <sys/prctl.h>
#include <sys/resource.h>
#include <csignal>
[[device]] float half(float x) { return x * 0.5F; }
int main(int count, char**) {
  if (prctl()",
                             set_mdwe, R"(, 1, 0, 0, 0) != 0) return 2;
  const rlimit no_files{1, 1};
  if (count > 1 && (signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &no_files) != 0)) return 2;
  return launch<half>(3).get() != 1.5F;
})"));
  project.must(cat("vcc build && ", clang, " main.cpp", with_vcc));
  CHECK(project.must("VCC_FALLBACK=error ./a.out").all() == "");
  // Where that way is shut too, another build would not help.
  const std::string warning = project.must("./a.out confined 2>&1 | cat").out;
  CHECK(warning == Mentions{"runs its original body", "cannot be mapped"});
  CHECK(occurrences(warning, "vcc build") == 0);
}

}  // namespace
}  // namespace vcc::test
