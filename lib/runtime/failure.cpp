#include "runtime/failure.hpp"

#include <dlfcn.h>
#include <vcc/error.hpp>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

struct Landing;
thread_local Landing* landing = nullptr;

struct Landing {
  std::jmp_buf place;
  std::string message;
  Landing* outer = std::exchange(landing, this);

  ~Landing() { landing = outer; }
};

}  // namespace

void call_catching_failures(const std::function<void()>& body) {
  Landing here;
  if (setjmp(here.place) != 0) throw Error(here.message);
  body();
}

void vcc_fail(const char* format, const char* text, Index a, Index b, Index c) {
  if (landing == nullptr) throw Error(format_failure(format, text, a, b, c));
  landing->message = format_failure(format, text, a, b, c);
  std::longjmp(landing->place, 1);
}

// Takes the place of the C library's function, since programs link that library after this one.
[[noreturn]] VCC_API void fail_assert(const char* condition, const char* file, unsigned line,
                                      const char* function) asm("__assert_fail");

void fail_assert(const char* condition, const char* file, unsigned line, const char* function) {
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

}  // namespace vcc::detail
