#include "support/machine.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

// This process's cgroup and those above it, since a limit on any of them binds. Version 1 has a tree for each
// controller; version 2 has one.
std::vector<fs::path> cgroup_folders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = ',' + line.substr(first + 1, second - first - 1) + ',';
    const bool unified = controllers == ",,";
    if (!unified && controllers.find(',' + controller + ',') == std::string::npos) continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / (unified ? "" : controller));
    for (const fs::path& part : fs::path(line.substr(second + 1)).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

// Empty for "max" and -1, which both mean no limit.
std::optional<std::uint64_t> read_limit(std::istream&& file) {
  long long value = 0;
  if (file >> value && value > 0) return static_cast<std::uint64_t>(value);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::uint64_t> size_setting(const char* name) {
  const auto text = environment(name);
  if (!text) return std::nullopt;
  std::uint32_t count = 0;
  const auto [unit, code] = std::from_chars(text->data(), text->data() + text->size(), count);
  const std::size_t power = std::string_view("KMG").find(static_cast<char>(std::toupper(*unit)));
  if (code != std::errc() || count == 0 || power == std::string_view::npos || unit[1] != '\0')
    throw Error(cat(name, " is '", *text, "', which is not a size such as 512K, 64M or 2G"));
  return std::uint64_t{count} << (10 * (power + 1));
}

unsigned usable_cores() {
  cpu_set_t mask;
  std::uint64_t cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? static_cast<unsigned>(CPU_COUNT(&mask))
                                                                      : std::thread::hardware_concurrency();
  for (const fs::path& folder : cgroup_folders("cpu")) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = read_limit(std::ifstream(folder / "cpu.cfs_quota_us")).value_or(0);
      period = read_limit(std::ifstream(folder / "cpu.cfs_period_us")).value_or(0);
    }
    if (quota != 0 && period != 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t usable_memory() {
  static const std::uint64_t bytes = [] {
    struct sysinfo machine{};
    sysinfo(&machine);
    std::uint64_t memory = std::uint64_t{machine.totalram} * machine.mem_unit;
    for (const fs::path& folder : cgroup_folders("memory"))
      for (const char* file : {"memory.max", "memory.limit_in_bytes"})
        memory = std::min(memory, read_limit(std::ifstream(folder / file)).value_or(memory));
    return memory + std::uint64_t{machine.totalswap} * machine.mem_unit;
  }();
  return bytes;
}

// A virtual machine may give several generations one name, so the numbers are part of it.
std::string processor_model() {
  std::map<std::string, std::string> facts;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line) && !line.empty();)
    if (const std::size_t colon = line.find(": "); colon != std::string::npos)
      facts[line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1)] = line.substr(colon + 2);
  if (facts.contains("cpu family"))
    return cat(facts["model name"], " (family ", facts["cpu family"], " model ", facts["model"], ')');
  if (facts.contains("CPU part")) return cat("Arm implementer ", facts["CPU implementer"], " part ", facts["CPU part"]);
  return "this machine's processor";
}

std::thread start_thread(const char* name, std::function<void()> work) {
  // A new thread inherits its mask, so setting it here leaves no moment in which a signal could land there.
  struct BlockedSignals {
    sigset_t before{};
    BlockedSignals() {
      sigset_t blocked;
      sigfillset(&blocked);
      for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF}) sigdelset(&blocked, own);
      pthread_sigmask(SIG_BLOCK, &blocked, &before);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } const blocked;
  return std::thread([name, work = std::move(work)] {
    pthread_setname_np(pthread_self(), name);
    work();
  });
}

}  // namespace vcc
