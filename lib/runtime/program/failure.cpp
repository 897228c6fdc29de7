#include "runtime/program/failure.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>
#include <vcc/error.hpp>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "support/fork_safe_mutex.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

struct Landing;
thread_local Landing* landing = nullptr;

struct Landing {
  std::jmp_buf place;
  std::optional<std::string> message;
  void* thrown = nullptr;  // the exception of a failed require, while it is on its way here
  int uncaught = std::uncaught_exceptions();
  Landing* outer = std::exchange(landing, this);

  ~Landing() { landing = outer; }
};

// While any thread holds one, std::terminate first looks whether a failed require is the cause.
class TerminateGuard {
 public:
  TerminateGuard() {
    const std::lock_guard lock(state().mutex);
    if (state().holders++ == 0) state().usual = std::set_terminate(on_terminate);
  }
  TerminateGuard(const TerminateGuard&) = delete;
  TerminateGuard& operator=(const TerminateGuard&) = delete;
  ~TerminateGuard() {
    const std::lock_guard lock(state().mutex);
    if (--state().holders == 0 && std::get_terminate() == on_terminate) std::set_terminate(state().usual);
  }

 private:
  struct State {
    ForkSafeMutex mutex;
    int holders = 0;
    std::atomic<std::terminate_handler> usual = nullptr;
  };

  static State& state() {
    static auto& only = *new State;
    return only;
  }

  static void on_terminate() {
    if (landing == nullptr || landing->thrown == nullptr) return state().usual.load()();
    // Most paths to here have caught the exception, but not all of g++'s. Its header lies just before it.
    if (std::uncaught_exceptions() > landing->uncaught)
      abi::__cxa_begin_catch(static_cast<_Unwind_Exception*>(landing->thrown) - 1);
    abi::__cxa_end_catch();
    std::longjmp(landing->place, 1);
  }
};

class Failure final : public Error {
 public:
  explicit Failure(const std::string& message) : Error(message) { landing->thrown = this; }
  Failure(const Failure&) = default;
  Failure& operator=(const Failure&) = delete;
  ~Failure() override {
    if (landing != nullptr && landing->thrown == this) landing->thrown = nullptr;
  }

 private:
  std::shared_ptr<TerminateGuard> guard_ = std::make_shared<TerminateGuard>();
};

void run_until_failure(Landing& here, const std::function<void()>& body) {
  if (setjmp(here.place) != 0) return;
  try {
    body();
  } catch (const Failure&) {
    return;
  }
}

}  // namespace

void call_catching_failures(const std::function<void()>& body) {
  Landing here;
  run_until_failure(here, body);
  if (here.message) throw Error(*here.message);
}

void vcc_fail(const char* format, const char* text, Index a, Index b, Index c) {
  if (landing == nullptr) throw Error(format_failure(format, text, a, b, c));
  landing->message = format_failure(format, text, a, b, c);
  throw Failure(*landing->message);
}

void vcc_fail_at(const char* file, Index line, const char* text) {
  vcc_fail(placed_failure_format(file).c_str(), text, line, 0, 0);
}

[[noreturn]] VCC_API void fail_assert(const char* condition, const char* file, unsigned line,
                                      const char* function) noexcept {
  if (landing != nullptr) {
    landing->message = cat(file, ':', line, ": assertion failed: ", condition);
    std::longjmp(landing->place, 1);
  }
  using Handler = void (*)(const char*, const char*, unsigned, const char*);
  if (void* usual = dlsym(RTLD_NEXT, "__assert_fail"))
    reinterpret_cast<Handler>(usual)(condition, file, line, function);
  // A static program has no other.
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  std::abort();
}

// For libraries that include none of vcc's headers, and so lack <vcc/detail/assert.hpp>. It serves them wherever this
// library is loaded before the C library.
[[noreturn]] VCC_API void interposed_assert(const char*, const char*, unsigned, const char*) noexcept
    asm("__assert_fail");
void interposed_assert(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  fail_assert(condition, file, line, function);
}

}  // namespace vcc::detail
