#include "support/contain.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

enum ExitStatus { Returned = 0, Threw = 3 };

Error refusal() { return Error("cannot start a process: " + std::generic_category().message(errno)); }

[[noreturn]] void be_child(const std::function<std::string()>& work, const Descriptor& pipe) {
  try {
    _exit(pipe.write_all(work()) ? Returned : 1);
  } catch (const std::exception& error) {
    _exit(pipe.write_all(error.what()) ? Threw : 1);
  }
}

// False if the time ran out first.
bool read_to_end(const Descriptor& pipe, double seconds, std::string& text) {
  const Stopwatch stopwatch;
  std::array<char, 65536> block{};
  for (;;) {
    const double left = seconds - stopwatch.seconds();
    if (left <= 0) return false;
    pollfd watched{pipe.get(), POLLIN, 0};
    if (poll(&watched, 1, 1 + static_cast<int>(1000 * std::min(left, 3600.0))) <= 0) continue;
    const ssize_t got = read(pipe.get(), block.data(), block.size());
    if (got == 0) return true;
    if (got > 0) text.append(block.data(), static_cast<std::size_t>(got));
  }
}

}  // namespace

int fork_dependent() {
  const pid_t parent = getpid();
  // Ignored, it would take the child's status with it.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw refusal();
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  return 0;
}

int wait_for(int child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string contained(const std::function<std::string()>& work, double seconds) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw refusal();
  const Descriptor reader(ends[0]);
  // A fork clears this timer, by which a build limits its workers.
  itimerval time_left{};
  getitimer(ITIMER_PROF, &time_left);
  pid_t child = 0;
  {
    const Descriptor writer(ends[1]);
    child = fork_dependent();
    if (child == 0) {
      setitimer(ITIMER_PROF, &time_left, nullptr);
      be_child(work, writer);
    }
  }

  std::string text;
  const bool finished = read_to_end(reader, seconds, text);
  if (!finished) kill(child, SIGKILL);
  const int status = wait_for(child);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) std::raise(SIGPROF);
  if (!finished) throw Error(cat("it did not finish within ", seconds, " s"));
  if (WIFSIGNALED(status)) throw Error(cat("it crashed (", strsignal(WTERMSIG(status)), ')'));
  if (WEXITSTATUS(status) == Returned) return text;
  throw Error(WEXITSTATUS(status) == Threw ? text : cat("it ended with status ", WEXITSTATUS(status)));
}

}  // namespace vcc
