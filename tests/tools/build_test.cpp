// vcc build.
#include <string>

#include "harness/checks.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

TEST_CASE("each kernel is written at its kernel_path, and nothing else is left behind") {
  const BuiltDemo demo;
  CHECK(demo.must("find vcc-out -type f -name '*.bin' -o -name '*.tmp' | sort").out ==
        "vcc-out/demo/count.bin\nvcc-out/demo/math__scale.bin\n");
}

TEST_CASE("a rebuild takes up an edited header, and it is the compiled code that runs") {
  const BuiltDemo demo;
  demo.edit("lib/factor.hpp", "3", "10");
  demo.must("vcc build");
  CHECK(demo.must(run_compiled).all() == "100 200 300 of 3\n");
}

TEST_CASE("a refused kernel loses its artifact, the others are written, and the fallback quotes the reason") {
  const BuiltDemo demo;
  demo.edit("main.cpp", "  return static_cast<int>", "  std::puts(\"counting\");\n  return static_cast<int>");
  const Outcome build = demo.run("vcc build");
  CHECK(build.status == 1);
  CHECK(build.err == Mentions{"main.cpp:20:3: error: ", "I/O"});
  CHECK_FALSE(demo.has("vcc-out/demo/count.bin"));

  const Outcome run = demo.must("./app");
  CHECK(run.out == demo_output);
  CHECK(run.err == Mentions{"demo::count", "refused", "main.cpp:20:3", "I/O"});
  CHECK(occurrences(run.err, "warning") == 1);

  demo.edit("main.cpp", "std::puts(\"counting\");", "");
  demo.must("vcc build");
  CHECK(demo.must(run_compiled).all() == demo_output);
  CHECK(demo.must("grep -rl counting vcc-out; find vcc-out -name '*.refused'").out.empty());
}

TEST_CASE("a source error removes its kernel's artifact, and spares the kernels of other files") {
  const BuiltDemo demo;
  demo.edit("main.cpp", "static_cast<int>(values.extent(N))", "misspelt");
  demo.write("more.cpp", "#include <vcc/vcc.hpp>\n[[device]] int never_launched() { return 1; }\n");
  const Outcome build = demo.run("vcc build");
  CHECK(build.status == 1);
  CHECK(build.err == Mentions{"main.cpp:20:10: error: ", "misspelt"});
  CHECK(demo.has("vcc-out/main/never_launched.bin"));
  CHECK_FALSE(demo.has("vcc-out/demo/count.bin"));
  CHECK(demo.must("./app").err == Mentions{"demo::count", "misspelt"});
}

TEST_CASE("a tree with no kernels says so") {
  const Project project;
  for (int files = 0; files < 2; ++files) {
    const Outcome outcome = project.run("vcc build");
    CHECK(outcome.status <= 1);
    CHECK(outcome.all() == Mentions{"no kernels"});
    project.write("main.cpp", "// [[device]] void in_a_comment() {}\nint main() {}\n");
  }
}

TEST_CASE("the same sources give the same bytes, whatever the number of jobs and the current folder") {
  const Project project("a tree");
  write_demo(project);
  project.must("vcc build -j 1 && mv vcc-out ../first && cd .. && vcc build -j 3 'a tree'");
  CHECK(project.has("vcc-out/demo/count.bin"));
  CHECK(project.run("diff -r ../first vcc-out").all() == "");
}

TEST_CASE("flags after -- reach the parser, and -o chooses the folder") {
  const BuiltDemo demo;
  demo.write("lib/factor.hpp", "#include <chosen.hpp>\n");
  demo.write("my headers/chosen.hpp", "constexpr int factor = FACTOR;\n");
  demo.must("rm -r vcc-out && vcc build . -o 'new folder/out' -- -DFACTOR=2 '-Imy headers'");
  CHECK_FALSE(demo.has("vcc-out"));
  CHECK(demo.must(std::string("VCC_KERNEL_DIR='new folder/out' ") + run_compiled).all() == "4 8 12 of 3\n");
}

TEST_CASE("--fast-math gives artifacts that run") {
  const BuiltDemo demo;
  const std::string exact = demo.read("vcc-out/demo/count.bin");
  demo.must("vcc build --fast-math");
  CHECK((demo.read("vcc-out/demo/count.bin") != exact));
  CHECK(demo.must(run_compiled).all() == demo_output);
}

TEST_CASE("a mark on the declaration that a program launches is enough") {
  const Project project;
  project.write("main.cpp",
                "#include <vcc/vcc.hpp>\n[[device]] int twice(int);\n"
                "int main() { return vcc::launch<twice>(21).get(); }\n");
  project.write("twice.cpp", "int twice(int x) { return 2 * x; }\n");
  CHECK(project.run("VCC_FALLBACK=error vcc run .").status == 42);
}

TEST_CASE("a loop that has to run in order is built, with a warning at its line") {
  const Project project;
  project.write("kernel.cpp",
                "#include <vcc/vcc.hpp>\n[[device]] float total(int n) {\n  float sum = 0;\n"
                "  vcc::parallel_for(n, [&](vcc::Index i) { sum += i; });\n  return sum;\n}\n");
  CHECK(project.must("vcc build").err == Mentions{"kernel.cpp:4:3: warning: ", "in order", "reduction"});
  CHECK(project.has("vcc-out/main/total.bin"));
}

// Each iteration makes 40 divisions of this type, on line 6.
std::string dividing_kernel(const std::string& type) {
  return "#include <vcc/vcc.hpp>\nusing T = " + type + R"(;
[[device]] void divide(vcc::View<T, vcc::m<vcc::Axis<"N">{}>> x, vcc::Index n) {
  vcc::parallel_for(n, [&](vcc::Index i) {
#pragma unroll
    for (int k = 0; k < 40; ++k) x(i) = x(i) + k + 1000 / (x(i) + 1);
  });
}
)";
}

TEST_CASE("a heavy loop that stays scalar gets one remark, with the operation, its line and a remedy") {
  const Project project;
  project.write("kernel.cpp", dividing_kernel("long"));
  const std::string remarks = project.must("vcc build").err;
  CHECK(remarks == Mentions{"kernel.cpp:4:3: remark: ", "stays scalar", "64-bit division",
                            "(kernel.cpp:6:", "divide 32-bit integers"});
  CHECK(occurrences(remarks, "remark") == 1);
  CHECK(project.must("vcc inspect vcc-out").out ==
        Mentions{"kernel.cpp:4:3: threads; scalar, because in lanes a 64-bit division",
                 "(kernel.cpp:6:", "divide 32-bit integers"});
}

TEST_CASE("a heavy loop in lanes gets no remark") {
  const Project project;
  project.write("kernel.cpp", dividing_kernel("float"));
  CHECK(occurrences(project.must("vcc build").err, "remark") == 0);
  CHECK(project.run("vcc inspect vcc-out | grep -E 'kernel.cpp:4:3: threads; [0-9]+ x [0-9]+ lanes'").status == 0);
}

TEST_CASE("a light loop that stays scalar gets no remark, and inspect gives the reason") {
  const Project project;
  project.write("kernel.cpp", R"(#include <vcc/vcc.hpp>
[[device]] void spread(vcc::View<int, vcc::m<vcc::Axis<"N">{}>> x, vcc::Index n, vcc::Index step) {
  vcc::parallel_for(n, [&](vcc::Index i) {
    x(i * step) = 1;
  });
}
)");
  CHECK(occurrences(project.must("vcc build").err, "remark") == 0);
  CHECK(project.must("vcc inspect vcc-out").out ==
        Mentions{"kernel.cpp:3:3: threads; scalar, because", "need a scatter (kernel.cpp:4:", "lay the data out"});
}

TEST_CASE("a path that is absent, or a folder that cannot be made, is a failure that names it") {
  const Project project;
  const Outcome absent = project.run("vcc build nowhere");
  CHECK((absent.status == 1 || absent.status == 2));
  CHECK(absent.err == Mentions{"nowhere"});

  project.write("kernel.cpp", "#include <vcc/vcc.hpp>\n[[device]] int one() { return 1; }\n");
  project.write("taken", "");
  const Outcome blocked = project.run("vcc build -o taken/out");
  CHECK(blocked.status == 1);
  CHECK(blocked.err == Mentions{"taken"});
}

}  // namespace
}  // namespace vcc::test
