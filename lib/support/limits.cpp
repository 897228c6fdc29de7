#include "support/limits.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <thread>
#include <vector>

namespace vcc {
namespace {

constexpr std::uint64_t unlimited = UINT64_MAX;

// This process's cgroup and those above it, since a limit on any of them binds. Version 1 has a tree for each
// controller; version 2 has one.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = ',' + line.substr(first + 1, second - first - 1) + ',';
    const bool unified = controllers == ",,";
    if (!unified && controllers.find(',' + controller + ',') == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / (unified ? "" : controller));
    for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

// "max", -1 and a missing file all mean no limit.
std::uint64_t read_limit(const fs::path& file) {
  long long value = 0;
  return std::ifstream(file) >> value && value >= 0 ? static_cast<std::uint64_t>(value) : unlimited;
}

}  // namespace

unsigned allowed_cores() {
  // The kernel refuses a mask that is shorter than its own, and one cpu_set_t has only 1,024 bits.
  for (std::vector<cpu_set_t> mask(1);; mask.resize(2 * mask.size())) {
    const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, mask.data()) == 0) return static_cast<unsigned>(CPU_COUNT_S(bytes, mask.data()));
    if (errno != EINVAL || mask.size() > 1024) return std::max(std::thread::hardware_concurrency(), 1U);
  }
}

unsigned usable_cores(const fs::path& root) {
  std::uint64_t cores = allowed_cores();
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = read_limit(folder / "cpu.cfs_quota_us");
      period = read_limit(folder / "cpu.cfs_period_us");
    }
    if (quota != unlimited && quota != 0 && period != 0) cores = std::min(cores, (quota - 1) / period + 1);
  }
  return static_cast<unsigned>(cores);
}

std::uint64_t usable_memory(std::uint64_t memory, std::uint64_t swap, const fs::path& root) {
  // Version 2 limits swap by itself, and version 1 the sum.
  std::uint64_t sum = unlimited;
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    memory = std::min({memory, read_limit(folder / "memory.max"), read_limit(folder / "memory.limit_in_bytes")});
    swap = std::min(swap, read_limit(folder / "memory.swap.max"));
    sum = std::min(sum, read_limit(folder / "memory.memsw.limit_in_bytes"));
  }
  return std::min(memory + swap, sum);
}

std::uint64_t usable_memory() {
  static const std::uint64_t bytes = [] {
    struct sysinfo machine{};
    sysinfo(&machine);
    return usable_memory(std::uint64_t{machine.totalram} * machine.mem_unit,
                         std::uint64_t{machine.totalswap} * machine.mem_unit, "/");
  }();
  return bytes;
}

}  // namespace vcc
