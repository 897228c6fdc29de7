// `at_level LEVEL PROGRAM...` runs a test with kernels of one x86-64 level, or skips it if the machine lacks that.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

constexpr int skipped = 77;

bool machine_has([[maybe_unused]] std::string_view level) {
#if defined(__x86_64__)
  if (level == "x86-64-v2") return __builtin_cpu_supports("x86-64-v2") != 0;
  if (level == "x86-64-v3") return __builtin_cpu_supports("x86-64-v3") != 0;
  if (level == "x86-64-v4") return __builtin_cpu_supports("x86-64-v4") != 0;
#endif
  return false;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  if (!machine_has(arguments[1])) return skipped;
  setenv("VCC_CPU_LEVEL", arguments[1], 1);
  execv(arguments[2], arguments + 2);
  std::perror(arguments[2]);
  return 1;
}
