#include "build/workers.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <vcc/error.hpp>

#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "build/jobs.hpp"
#include "support/contain.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

using Work = std::function<std::string(std::size_t)>;

constexpr rlim_t most_memory = rlim_t{8} << 30;

struct Request {
  std::size_t piece;
  double seconds;
};

struct Header {
  std::uint64_t size;
  std::uint64_t failed;
  double seconds;
};

bool receive(int socket, void* into, std::size_t size) {
  for (auto* at = static_cast<char*>(into); size > 0;) {
    const ssize_t got = read(socket, at, size);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    at += std::max<ssize_t>(got, 0);
    size -= static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return true;
}

// With its children, in which some targets generate code.
double processor_seconds() {
  double seconds = 0;
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval& part : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(part.tv_sec) + static_cast<double>(part.tv_usec) / 1e6;
  }
  return seconds;
}

void limit_processor_time(double seconds) {
  const auto microseconds = static_cast<long>(seconds * 1e6);
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void limit_memory() {
  // AddressSanitizer has mapped terabytes already.
#if !LLVM_ADDRESS_SANITIZER_BUILD
  if (rlimit memory{}; getrlimit(RLIMIT_DATA, &memory) == 0 && memory.rlim_cur > most_memory) {
    memory.rlim_cur = most_memory;
    setrlimit(RLIMIT_DATA, &memory);
  }
#endif
}

[[noreturn]] void serve(const Descriptor& socket, const Work& work) {
  // Inside Clang, the handlers would report the crash as the host compile's, and remove its output.
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF, SIGINT, SIGTERM, SIGHUP})
    std::signal(number, SIG_DFL);
  llvm::remove_fatal_error_handler();
  llvm::install_out_of_memory_new_handler();
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { _exit(ENOMEM); });
  limit_memory();

  run_jobs(1, 1, [&](std::size_t) {
    for (Request request{}; receive(socket.get(), &request, sizeof request);) {
      Reply reply;
      const double start = processor_seconds();
      limit_processor_time(request.seconds);
      try {
        reply.text = work(request.piece);
      } catch (const std::exception& error) {
        reply = {error.what(), true};
      }
      limit_processor_time(0);
      const Header header{reply.text.size(), reply.failed, processor_seconds() - start};
      if (!socket.write_all({reinterpret_cast<const char*>(&header), sizeof header}) || !socket.write_all(reply.text))
        return;
    }
  });
  _exit(0);
}

class Worker {
 public:
  Worker(const Work& work, double seconds) : seconds_(seconds) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw Error("cannot start a process: " + std::generic_category().message(errno));
    socket_.emplace(ends[0]);
    const Descriptor far_end(ends[1]);
    process_ = fork_dependent();
    if (process_ == 0) serve(far_end, work);
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { end(); }

  int socket() const { return socket_->get(); }
  std::size_t piece() const { return piece_; }

  // If the child has died, finish() says so.
  void begin(std::size_t piece, double spent) {
    piece_ = piece;
    // A limit of 0 would be none.
    const Request request{piece, std::max(seconds_ - spent, 1e-6)};
    send(socket(), &request, sizeof request, MSG_NOSIGNAL);
  }

  // Pieces that ran side by side may be past their limit only together.
  Reply finish(double& spent) {
    if (Header header{}; receive(socket(), &header, sizeof header)) {
      Reply reply{std::string(header.size, '\0'), header.failed != 0};
      spent += header.seconds;
      if (receive(socket(), reply.text.data(), header.size)) return spent > seconds_ ? out_of_time() : reply;
    }
    const int status = end();
    if (WIFEXITED(status) && WEXITSTATUS(status) == ENOMEM)
      return {cat("the compiler ran out of memory, of which it may use ", byte_size(most_memory)), true};
    if (WIFEXITED(status)) return {cat("the compiler stopped with status ", WEXITSTATUS(status)), true};
    if (WTERMSIG(status) != SIGPROF) return {cat("the compiler crashed (", strsignal(WTERMSIG(status)), ')'), true};
    spent = seconds_;
    return out_of_time();
  }

 private:
  Reply out_of_time() const {
    return {cat("the compiler did not finish within ", seconds_, " s; --timeout allows it longer"), true};
  }

  int end() {
    if (process_ == 0) return 0;
    kill(process_, SIGKILL);
    return wait_for(std::exchange(process_, 0));
  }

  double seconds_;
  std::optional<Descriptor> socket_;
  pid_t process_ = 0;
  std::size_t piece_ = 0;
};

}  // namespace

void run_in_workers(const WorkerLimits& limits, std::size_t count, const Work& work,
                    const std::function<double&(std::size_t)>& spent,
                    const std::function<void(std::size_t, Reply)>& done) {
  std::list<Worker> workers;
  for (std::size_t next = 0; next < count || !workers.empty();) {
    for (; next < count && workers.size() < limits.processes; ++next)
      workers.emplace_back(work, limits.seconds).begin(next, spent(next));
    std::vector<pollfd> watched;
    for (const Worker& worker : workers) watched.push_back({worker.socket(), POLLIN, 0});
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;

    auto following = workers.begin();
    for (const pollfd& event : watched) {
      const auto worker = following++;
      if (event.revents == 0) continue;
      const std::size_t piece = worker->piece();
      Reply reply = worker->finish(spent(piece));
      // An exception may have left LLVM's state half changed, so a failure gets a new process too.
      if (reply.failed || next == count) {
        workers.erase(worker);
      } else {
        worker->begin(next, spent(next));
        ++next;
      }
      done(piece, std::move(reply));
    }
  }
}

}  // namespace vcc::build
