// The C interface of a peer: another way to compute the benchmark's kernels. Each build of a peer is a shared module of
// its own, so that its flags and its threading runtime touch nothing else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

extern "C" {

// The sizes of the axes N, I, J and K.
struct Sizes {
  int n = 0;
  int i = 0;
  int j = 0;
  int k = 0;
};

struct PeerKernel {
  const char* kernel;
  const char* form;  // tells apart several ways to write one kernel
  // `arguments` point at the vcc kernel's arguments in order, and then at a place for its result. Arrays are dense,
  // aligned to 64 bytes, and do not overlap.
  void (*run)(const Sizes* sizes, void* const* arguments);
};

struct Peer {
  const char* version;
  const PeerKernel* kernels;
  std::size_t count;
};

// Null if this processor cannot run the module.
[[gnu::visibility("default")]] const Peer* bench_peer();
}

namespace peer {

using Index = std::int64_t;

#ifdef __clang__
inline constexpr const char* compiler = "clang++ " __clang_version__;
#else
inline constexpr const char* compiler = "g++ " __VERSION__;
#endif

template <class T>
T unpack(void* argument) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(argument);
  } else {
    return *static_cast<const T*>(argument);
  }
}

template <class First, class... Rest>
void call(void (*function)(First, Rest...), const Sizes& sizes, void* const* arguments) {
  [&]<std::size_t... Places>(std::index_sequence<Places...>) {
    function(sizes, unpack<Rest>(arguments[Places])...);
  }(std::index_sequence_for<Rest...>{});
}

// Offers a function that takes the sizes, and then the kernel's arguments as pointers and scalars.
template <auto Function>
constexpr PeerKernel offer(const char* kernel, const char* form = "") {
  return {kernel, form, [](const Sizes* sizes, void* const* arguments) { call(Function, *sizes, arguments); }};
}

// The work of the `multiply_add` probe is counted in these: one multiply and one add on 12 x 16 floats.
inline constexpr double flops_per_step = 2 * 12 * 16;

}  // namespace peer
