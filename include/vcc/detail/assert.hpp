// A failed assert in an original body is a vcc::Error, so the runtime has to hear of it before the C library does.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <cstdio>
#include <cstdlib>

namespace vcc::detail {

// Fails the launch that this thread is running. Outside one, it does what the C library would. Weak, since a program
// that launches nothing need not link the runtime.
[[noreturn, gnu::weak]] VCC_API void fail_assert(const char* condition, const char* file, unsigned line,
                                                 const char* function) noexcept;

#ifndef __VCC__
// Takes the place of the C library's function within this executable or shared library. It is hidden, so the linker
// binds it, and the order in which libraries are loaded has no say.
[[noreturn, gnu::used, gnu::visibility("hidden")]] inline void on_assert(const char*, const char*, unsigned,
                                                                         const char*) noexcept asm("__assert_fail");
inline void on_assert(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  if (fail_assert != nullptr) fail_assert(condition, file, line, function);
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
  std::abort();
}
#endif

}  // namespace vcc::detail
