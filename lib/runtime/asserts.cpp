#include "runtime/asserts.hpp"

#include <dlfcn.h>
#include <vcc/error.hpp>

#include <csetjmp>
#include <cstdlib>
#include <utility>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

struct FailedAssert {
  const char* condition;
  const char* file;
  unsigned line;
};

thread_local std::jmp_buf* landing = nullptr;
thread_local FailedAssert failed;

}  // namespace

// Takes the place of the C library's function, which programs link after this library. Callers were told that it
// never throws, so an exception could not get past them, and a jump has to do.
[[noreturn]] VCC_API void fail_assert(const char* condition, const char* file, unsigned line,
                                      const char* function) asm("__assert_fail");

void fail_assert(const char* condition, const char* file, unsigned line, const char* function) {
  if (landing != nullptr) {
    failed = {condition, file, line};
    std::longjmp(*landing, 1);
  }
  using Handler = void (*)(const char*, const char*, unsigned, const char*);
  if (void* usual = dlsym(RTLD_NEXT, "__assert_fail"))
    reinterpret_cast<Handler>(usual)(condition, file, line, function);
  std::abort();
}

void call_catching_asserts(const std::function<void()>& body) {
  std::jmp_buf here;
  const struct Restore {
    std::jmp_buf* outer;
    ~Restore() { landing = outer; }
  } restore{std::exchange(landing, &here)};
  if (setjmp(here) != 0) throw Error(cat(failed.file, ':', failed.line, ": assertion failed: ", failed.condition));
  body();
}

}  // namespace vcc::detail
