#include "support/machine.hpp"

#include <pthread.h>
#include <vcc/error.hpp>

#include <cctype>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>

#include "support/text.hpp"

namespace vcc {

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
