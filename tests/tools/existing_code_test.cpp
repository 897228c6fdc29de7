// The commands and the runtime's settings, on functions that take a program's own structs and containers.
#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const std::string compile =
    shell_quoted(VCC_HOST_COMPILER) + " -std=c++20 main.cpp -o app $(pkg-config --cflags --libs vcc)";

std::string inspection_of(const std::string& source, const std::string& options = "") {
  const Project project;
  write_program(project, source);
  project.must("vcc build " + options);
  return project.must("vcc inspect vcc-out").out;
}

TEST_CASE("inspect says that a plain loop was made parallel, or which two accesses prevent it") {
  const std::string text = inspection_of(R"(
    [[device]] void shift(std::span<float> a, std::span<float> b) {
      for (std::size_t i = 0; i < a.size(); ++i) a[i] *= 2;
      for (std::size_t i = 1; i < b.size(); ++i) {
        const float twice = 2 * b[i / 2];
        b[i] = twice;
      }
    })");
  CHECK(text == Mentions{"main.cpp:2:7", "lanes; made parallel"});
  CHECK(text == Mentions{"not made parallel, because", "main.cpp:4:", "main.cpp:5:", "the same cell in two trips"});
}

TEST_CASE("a loop up to a span's size gets lanes with a counter of any everyday type") {
  const std::string text = inspection_of(R"(
    template <class T>
    [[device]] void add(std::span<float> to, std::span<const float> from) {
      for (T i = 0; i < to.size(); ++i) to[i] += from[i];
      for (T i = 1; i + 1 < to.size(); i++) to[i] = from[i - 1] * from[i + 1];
    }
    auto all = std::tuple{&add<int>, &add<unsigned>, &add<long>, &add<std::size_t>};)",
                                         "--target native:x86-64-v3");
  std::istringstream lines(text);
  int parallel = 0;
  bool is_default = false;
  for (std::string line; std::getline(lines, line);) {
    if (line == Mentions{"variant "}) is_default = line == Mentions{"variant default"};
    if (is_default && line == Mentions{"threads; ", " lanes", "; made parallel"} && line != Mentions{"gather"})
      ++parallel;
  }
  CHECK_MESSAGE(parallel == 8, text);
}

TEST_CASE("a plain loop's floating-point sum is parallel only with --fast-math") {
  const std::string source = R"(
    [[device]] float total(const float* x, int n) {
      float sum = 0;
      for (int i = 0; i < n; ++i) sum += x[i];
      return sum;
    })";
  CHECK(inspection_of(source) == Mentions{"not made parallel", "--fast-math"});
  CHECK(occurrences(inspection_of(source, "--fast-math"), "not made parallel") == 0);
}

TEST_CASE("an OpenMP directive or clause that vcc does not know gets a warning that names it") {
  const Project project;
  write_program(project, R"(
    [[device]] int last_and_most(const int* x, int n) {
      int last = 0, most = 0;
      #pragma omp parallel for lastprivate(last)
      for (int i = 0; i < n; ++i) last = x[i];
      #pragma omp parallel for
      for (int i = 0; i < n; ++i) {
        #pragma omp critical
        most = std::max(most, x[i]);
      }
      return last + most;
    }
    void on_the_host(int* x) {
      #pragma omp parallel sections
      { x[0] = 1; }
    }
    int main() { return launch<last_and_most>(std::vector{4, 30, 2}, 3).get(); })");
  const std::string warnings = project.must("vcc build").err;
  CHECK(warnings == Mentions{"main.cpp:3:", "'lastprivate'", "main.cpp:7:", "'#pragma omp critical'", "in order"});
  CHECK(occurrences(warnings, "warning:") == 2);
  CHECK(project.run(compile + " && VCC_FALLBACK=error ./app").status == 32);
}

TEST_CASE("the particles of the sample end alike before and after, and both loops are parallel") {
  const Project project;
  project.must("cp -r " + shell_quoted(VCC_SOURCE_FOLDER "/samples/particles") + "/* .");
  const std::string before =
      project.must(shell_quoted(VCC_HOST_COMPILER) + " -std=c++20 -O2 before/main.cpp && ./a.out").out;
  project.must("cd after && vcc build && " + compile);
  CHECK(project.must("cd after && VCC_FALLBACK=error ./app").out == before);
  CHECK(occurrences(project.must("vcc inspect after/vcc-out").out, "; made parallel") >= 2);
}

constexpr const char* particles = R"(
  #include <cstdio>
  struct Particle {
    char alive;
    REAL place;
    int steps;
  };
  [[device]] int step(std::span<Particle> all, const float* push, Particle like) {
    int moved = 0;
    for (std::size_t i = 0; i < all.size(); ++i)
      if (all[i].alive == like.alive) all[i].place += push[i], ++all[i].steps, ++moved;
    return moved;
  }
  int main() {
    std::vector<Particle> all(100, {1, 2, 0});
    const int moved = launch<step>(all, std::vector<float>(100, 0.5F), Particle{1, 0, 0}).get();
    std::printf("%d at %g after %d\n", moved, double(all[99].place), all[99].steps);
  })";

struct Particles : Project {
  Particles() {
    write_program(*this, particles);
    must("vcc build -- -DREAL=float && " + compile + " -DREAL=float");
  }
};

TEST_CASE_FIXTURE(Particles, "an artifact that was built for another layout of a struct does not run") {
  must("vcc build -- -DREAL=int");
  const Outcome outcome = must("./app");
  CHECK(outcome.out == "100 at 2.5 after 1\n");
  CHECK(outcome.err == Mentions{"warning", "step", "vcc build"});
}

TEST_CASE_FIXTURE(Particles, "tuning changes the program's containers once") {
  CHECK(must("VCC_FALLBACK=error VCC_TUNE=online ./app").all() == "100 at 2.5 after 1\n");
}

TEST_CASE_FIXTURE(Particles, "a launch on containers of structs is recorded, warmed and then runs frozen") {
  must("VCC_RECORD=w.jsonl ./app");
  CHECK(run("VCC_TUNE=frozen ./app").err == Mentions{"no stored choice"});
  CHECK(must("vcc warmup --dry-run --workload w.jsonl").out == Mentions{"all.size=100", "push.size=100"});
  CHECK(must("VCC_TUNE=frozen VCC_FALLBACK=error ./app").all() == "100 at 2.5 after 1\n");
}

}  // namespace
}  // namespace vcc::test
