// The calls that vcc's compiler gives a meaning of its own. Under a host compiler they are runtime functions.
#pragma once

#if __cplusplus < 202002L
#error "vcc needs C++20: compile with -std=c++20"
#endif

#include <cstdint>

// The runtime is built with hidden visibility; this marks what programs link to.
#define VCC_API __attribute__((visibility("default")))

namespace vcc {

using Index = std::int64_t;

namespace detail {

// True while `vcc build` reads the file. That reading never runs host code, so host-only paths can drop out.
#ifdef __VCC__
inline constexpr bool compiling_kernels = true;
#else
inline constexpr bool compiling_kernels = false;
#endif

// Whatever runs a kernel, and lends it memory.
struct KernelHost;

extern "C" {

// Fails the launch, or throws vcc::Error on the host. In `format`, %s stands for `text` and each %d for a number.
[[noreturn]] VCC_API void vcc_fail(const char* format, const char* text, Index a, Index b, Index c);

[[noreturn]] VCC_API void vcc_fail_at(const char* file, Index line, const char* text);

VCC_API void* vcc_allocate(KernelHost* host, Index bytes);
VCC_API void vcc_release(KernelHost* host, void* address) noexcept;

// Never defined: a kernel that reaches this is refused, and `action` goes into the message.
[[noreturn]] void vcc_refuse(const char* action);
}

[[noreturn]] inline void fail(const char* format, const char* text = "", Index a = 0, Index b = 0, Index c = 0) {
  vcc_fail(format, text, a, b, c);
}

inline void host_only([[maybe_unused]] const char* action) {
  if constexpr (compiling_kernels) vcc_refuse(action);
}

template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace vcc
