// The kernels that cuBLAS has. The library is opened at run time, since a machine with a GPU need not have it.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <iterator>
#include <stdexcept>
#include <string>

#include "../../peers/peer.hpp"
#include "launch.cuh"

namespace peer::cublas {

inline constexpr int as_stored = 0;
inline constexpr int transposed = 1;
inline constexpr float one = 1, zero = 0;

inline void* library;
inline void* handle;

// The arguments' types must be the function's own, with `int` for an enumeration.
template <class... Arguments>
auto find(const char* name) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  if (function == nullptr) throw std::runtime_error(std::string("cuBLAS has no ") + name);
  return [=](Arguments... arguments) {
    if (const int status = function(arguments...))
      throw std::runtime_error(std::string(name) + " failed with status " + std::to_string(status));
  };
}

// It waits by itself, since the result goes to the host.
inline void dot(Sizes size, const float* a, const float* b, float* result) {
  static const auto sdot = find<void*, int, const float*, int, const float*, int, float*>("cublasSdot_v2");
  sdot(handle, size.n, a, 1, b, 1, result);
}

// cuBLAS stores columns, so it sees the transpose of each matrix.
inline void gemv(Sizes size, const float* a, const float* x, float* y) {
  static const auto sgemv =
      find<void*, int, int, int, const float*, const float*, int, const float*, int, const float*, float*, int>(
          "cublasSgemv_v2");
  sgemv(handle, transposed, size.k, size.i, &one, a, size.k, x, 1, &zero, y, 1);
  wait();
}

template <int FormOfB>
void matmul(Sizes size, const float* a, const float* b, float* c) {
  static const auto sgemm = find<void*, int, int, int, int, int, const float*, const float*, int, const float*, int,
                                 const float*, float*, int>("cublasSgemm_v2");
  const int b_stride = FormOfB == transposed ? size.k : size.j;
  sgemm(handle, FormOfB, as_stored, size.j, size.i, size.k, &one, b, b_stride, a, size.k, &zero, c, size.j);
  wait();
}

inline constexpr PeerKernel kernels[] = {
    offer<dot>("dot"),
    offer<gemv>("gemv"),
    offer<matmul<as_stored>>("matmul"),
    offer<matmul<transposed>>("matmul_transposed"),
};

inline Peer open() {
  // The default math mode is true fp32, unless the environment says otherwise. The check of results would not notice,
  // because the benchmark's inputs are exact in TF32 too.
  setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
  unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  for (const char* name : {"libcublas.so.13", "libcublas.so.12"}) {
    library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) continue;
    try {
      find<void**>("cublasCreate_v2")(&handle);
      find<void*, cudaStream_t>("cublasSetStream_v2")(handle, stream);
    } catch (const std::runtime_error& error) {
      static const std::string reason = std::string("no cuBLAS: ") + error.what();
      return {reason.c_str(), nullptr, 0};
    }
    return {name, kernels, std::size(kernels)};
  }
  return {"no cuBLAS", nullptr, 0};
}

}  // namespace peer::cublas
