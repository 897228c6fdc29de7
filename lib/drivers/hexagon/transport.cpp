#include "drivers/hexagon/transport.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sstream>
#include <utility>

#include "drivers/hexagon/protocol.h"
#include "support/embedded_file.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

#ifdef VCC_HAS_FIRMWARE
VCC_EMBED_FILE(firmware, "hexagon_firmware")
#else
static std::string_view firmware() { return {}; }
#endif

namespace vcc::hexagon {
namespace {

constexpr int firmware_file = HEXAGON_HOST_PROCESS + 1;

Error failure(const std::string& action, int code = errno) {
  return Error(cat("cannot ", action, ": ", std::generic_category().message(code)));
}

bool is_program(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

// Empty if there is none.
std::string find_emulator() {
  if (const auto named = environment("VCC_QEMU_HEXAGON")) return is_program(*named) ? *named : "";
  std::istringstream folders(environment("PATH").value_or("/usr/bin"));
  for (std::string folder; std::getline(folders, folder, ':');)
    for (const char* name : {"/qemu-hexagon", "/qemu-hexagon-static"})
      if (is_program(folder + name)) return folder + name;
  return "";
}

// Above the numbers that the child's files get, so that giving it one cannot close another.
int out_of_the_way(int file) {
  const Descriptor original(file);
  const int moved = file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, firmware_file + 1);
  if (moved < 0) throw failure("start the Hexagon firmware");
  return moved;
}

pid_t spawn(std::string emulator, std::initializer_list<std::pair<int, int>> files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : files) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
#if __GLIBC_PREREQ(2, 34)
  // Or a pipe that the program closes would stay open.
  posix_spawn_file_actions_addclosefrom_np(&actions, firmware_file + 1);
#endif
  // In a group of its own, since a program may well live on after Ctrl-C.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::string program = cat("/proc/self/fd/", firmware_file);
  const std::array<char*, 3> words{emulator.data(), program.data(), nullptr};
  pid_t child = 0;
  const int code = posix_spawn(&child, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw failure("run " + emulator, code);
  return child;
}

}  // namespace

std::string Transport::obstacle() {
  if (firmware().empty()) return "this runtime was built without its firmware, which needs Clang and LLD 22";
  if (!find_emulator().empty()) return "";
  if (const auto named = environment("VCC_QEMU_HEXAGON"))
    return cat("VCC_QEMU_HEXAGON is '", *named, "', which is not a program");
  return "it is emulated, and qemu-hexagon is not on PATH; install QEMU's user-mode emulators (on Debian, qemu-user)";
}

Transport::Transport() : log_(out_of_the_way(memfd_create("qemu-log", MFD_CLOEXEC))), owner_(getpid()) {
  const Descriptor program(out_of_the_way(memfd_create("hexagon-firmware", MFD_CLOEXEC)));
  if (!program.write_all(firmware())) throw failure("start the Hexagon firmware");
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  const Descriptor far_end(out_of_the_way(ends[1]));
  // If the program has closed its standard output, what it prints must not come here.
  socket_.emplace(out_of_the_way(ends[0]));
  // PR_SET_PDEATHSIG would end the firmware with this thread. Before Linux 5.3, the socket has to do.
  const auto self = static_cast<int>(syscall(SYS_pidfd_open, owner_, 0));
  const Descriptor host(out_of_the_way(self >= 0 ? self : epoll_create1(EPOLL_CLOEXEC)));
  process_ = spawn(find_emulator(), {{far_end.get(), HEXAGON_SOCKET},
                                     {log_.get(), STDOUT_FILENO},
                                     {log_.get(), STDERR_FILENO},
                                     {host.get(), HEXAGON_HOST_PROCESS},
                                     {program.get(), firmware_file}});
}

Transport::~Transport() {
  if (is_ours()) stop();
}

bool Transport::is_ours() const { return getpid() == owner_; }

// The status is unknown if the program has reaped the child itself. Its number may then be another's.
std::optional<int> Transport::stop() {
  const pid_t process = std::exchange(process_, 0);
  int status = 0;
  pid_t ended = process == 0 ? -1 : waitpid(process, &status, WNOHANG);
  if (ended == 0) kill(process, SIGKILL);
  while (ended == 0 || (ended < 0 && process != 0 && errno == EINTR)) ended = waitpid(process, &status, 0);
  return ended > 0 ? std::optional(status) : std::nullopt;
}

// The socket closes only once the process is past changing its status.
Lost Transport::loss() {
  const std::optional<int> status = stop();
  if (status && WIFSIGNALED(*status)) {
    const int signal = WTERMSIG(*status);
    if (std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE}, signal) != 0)
      return {Lost::Cause::Fault, strsignal(signal)};
    return {Lost::Cause::Other, cat("its firmware was killed (", strsignal(signal), ')')};
  }
  std::array<char, 200> said{};
  const bool has_words = pread(log_.get(), said.data(), said.size() - 1, 0) > 0;
  const char* start = said.data() + std::strspn(said.data(), "*\n");
  const std::string line(start, has_words ? std::strcspn(start, "\n") : 0);
  return {Lost::Cause::Other, "its firmware ended" + (line.empty() ? "" : ": " + line)};
}

void Transport::wait_for(short event, const Deadline& deadline) {
  for (pollfd watched{socket_->get(), event, 0};;) {
    long long left = -1;
    if (deadline)
      left = std::clamp<long long>(
          std::chrono::ceil<std::chrono::milliseconds>(*deadline - std::chrono::steady_clock::now()).count(), 0,
          1 << 30);
    if (left == 0) {
      stop();
      throw Lost(Lost::Cause::Timeout, "it did not answer");
    }
    if (poll(&watched, 1, static_cast<int>(left)) > 0) return;
  }
}

void Transport::send(const void* bytes, std::size_t size, const Deadline& deadline) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t sent =
        ::send(socket_->get(), static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) throw loss();
    if (sent < 0) wait_for(POLLOUT, deadline);
    if (sent > 0) done += static_cast<std::size_t>(sent);
  }
}

void Transport::receive(void* bytes, std::size_t size, const Deadline& deadline) {
  for (std::size_t done = 0; done < size;) {
    wait_for(POLLIN, deadline);
    const ssize_t got = recv(socket_->get(), static_cast<char*>(bytes) + done, size - done, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) throw loss();
    if (got > 0) done += static_cast<std::size_t>(got);
  }
}

}  // namespace vcc::hexagon
