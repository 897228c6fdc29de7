// What a process may use of machines that the tests do not run on.
#include "support/limits.hpp"

#include <doctest/doctest.h>
#include <sched.h>

#include <cerrno>
#include <cstring>
#include <map>

namespace {

constexpr std::size_t machine_cores = 4096;
constexpr std::size_t allowed = 1500;

}  // namespace

// As the kernel of a large machine answers.
extern "C" int sched_getaffinity(pid_t, std::size_t bytes, cpu_set_t* mask) noexcept {
  if (8 * bytes < machine_cores) {
    errno = EINVAL;
    return -1;
  }
  CPU_ZERO_S(bytes, mask);
  for (std::size_t core = machine_cores - allowed; core < machine_cores; ++core) CPU_SET_S(core, bytes, mask);
  return 0;
}

namespace vcc {
namespace {

struct Root : TemporaryFolder {
  Root(const std::string& groups, const std::map<std::string, std::string>& limits) {
    write_file_atomically(path() / "proc/self/cgroup", groups);
    for (const auto& [file, limit] : limits) write_file_atomically(path() / "sys/fs/cgroup" / file, limit + '\n');
  }
};

TEST_CASE("an affinity mask may have more than 1,024 processors, and a quota caps it") {
  CHECK(allowed_cores() == allowed);
  CHECK(usable_cores(Root("0::/job\n", {{"job/cpu.max", "max 100000"}}).path()) == allowed);
  CHECK(usable_cores(Root("0::/job\n", {{"job/cpu.max", "250000 100000"}}).path()) == 3);
  CHECK(usable_cores(
            Root("3:cpu,cpuacct:/\n", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100"}}).path()) ==
        allowed);
}

TEST_CASE("a cgroup limits swap as well as memory") {
  const auto usable = [](const std::string& groups, const std::map<std::string, std::string>& limits) {
    return usable_memory(1000, 500, Root(groups, limits).path());
  };
  CHECK(usable("0::/a/b\n", {{"a/b/memory.max", "max"}, {"a/b/memory.swap.max", "max"}}) == 1500);
  CHECK(usable("0::/a/b\n", {{"a/memory.max", "600"}, {"a/b/memory.swap.max", "0"}}) == 600);
  CHECK(usable("0::/a/b\n", {{"a/b/memory.max", "600"}, {"a/memory.swap.max", "70"}}) == 670);
  CHECK(usable("4:memory:/a\n",
               {{"memory/a/memory.limit_in_bytes", "600"}, {"memory/a/memory.memsw.limit_in_bytes", "800"}}) == 800);
}

}  // namespace
}  // namespace vcc
