// Other compilers' commands, rewritten.
#include "build/compile_commands.hpp"
#include "build/depfile.hpp"
#include "build/tree.hpp"

namespace vcc::test {
namespace {

frontend::Command rewritten(const std::string& text) {
  frontend::Command command;
  frontend::add_host_flags(command, build::split_command(text), "/work/build");
  return command;
}

TEST_CASE("a command is split as a shell splits it") {
  CHECK(build::split_command(R"(a  'b \c' "d \"e\" \n" f\ g '' -DX=\"\$$y\")") ==
        Names{"a", "b \\c", "d \"e\" \\n", "f g", "", "-DX=\"$y\""});
}

TEST_CASE("what changes a source's meaning is kept, with absolute paths") {
  CHECK(rewritten("g++ -D A=1 -UB -I../include -isystem deps -std=gnu++23 -funsigned-char -fwrapv -mavx2 "
                  "-ftemplate-depth-900 -Wp,-DC,-MD,x.d --sysroot=root")
            .flags == Names{"-DA=1", "-UB", "-I/work/include", "-isystem/work/build/deps", "-std=gnu++23",
                            "-funsigned-char", "-fwrapv", "-mavx2", "-ftemplate-depth=900",
                            "--sysroot=/work/build/root", "-DC"});
}

TEST_CASE("launchers, outputs, warnings, instrumentation and GCC's own flags are dropped") {
  CHECK(rewritten("env A=b ccache distcc /usr/bin/g++ -c a.cpp -o a.o -MD -MT a.o -MF a.d -O3 -g3 -Wall -Werror "
                  "-Wlogical-op -flto=auto -fno-fat-lto-objects -fsanitize=address --coverage -pg -fplugin=x.so "
                  "-fconcepts-diagnostics-depth=3 --param max-inline-insns-auto=9 -fipa-pta -mno-fancy-math-387 "
                  "-fmodules-ts -fdeps-format=p1689r5 -ffast-math -std=c11 -lm -Wl,-z,now -I")
            .flags.empty());
}

TEST_CASE("the last of the debugging flags says whether there are line tables") {
  CHECK(!rewritten("-O2").line_tables);
  CHECK(rewritten("-g0 -ggdb3").line_tables);
  CHECK(!rewritten("-g -g0").line_tables);
}

TEST_CASE("a flag that vcc cannot follow is not passed over") {
  for (const std::string flag : {"-m32", "-fsingle-precision-constant", "-fexec-charset=latin1"})
    CHECK(rewritten(flag).problem == Mentions{flag});
  CHECK(rewritten("-finput-charset=UTF-8 -m64").problem.empty());
}

TEST_CASE("a processor's flags are left out for another, and so is one that Clang does not know") {
  for (const std::string flag : {"-mavx2", "-march=skylake"}) {
    CHECK(frontend::is_for_another_processor(flag, "aarch64"));
    CHECK(!frontend::is_for_another_processor(flag, "x86_64"));
  }
  CHECK(!frontend::is_for_another_processor("-march=armv8.2-a+fp16", "aarch64"));
  CHECK(frontend::is_for_another_processor("-march=nano-x4", "x86_64"));
}

TEST_CASE("paths stay text in a depfile") {
  CHECK(build::depfile_text("a b", {"c#$(d)\\ e"}) == R"(a\ b: \
  c\#$$(d)\\\ e
c\#$$(d)\\\ e:
)");
}

}  // namespace
}  // namespace vcc::test
