// The benchmark's kernels in CUDA. Where the best shape depends on the size, there are several, and the fastest counts.
#include <iterator>
#include <string>

#include "../cuda_module.hpp"
#include "cublas.cuh"
#include "maps.cuh"
#include "matmul.cuh"
#include "rows.cuh"
#include "stencils.cuh"
#include "sums.cuh"
#include "tiles.cuh"

namespace peer {
namespace {

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return memory;
}

void release(void* memory) { cudaFree(memory); }

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  wait();
}

void copy_memory(Sizes size, const float* from, float* to) { copy(to, from, size.n * sizeof(float)); }

constexpr PeerKernel kernels[] = {
    offer<copy_memory>("copy_memory"),
    offer<triad>("triad"),
    offer<dot>("dot"),
    offer<mandelbrot>("mandelbrot"),
    offer<black_scholes>("black_scholes"),
    offer<softmax<2>>("softmax", "8 cells a thread"),
    offer<softmax<4>>("softmax", "16 cells a thread"),
    offer<heat_step>("heat_step"),
    offer<box_blur>("box_blur"),
    offer<histogram>("histogram"),
    offer<gemv>("gemv"),
    offer<matmul<128, KAxis::First>>("matmul", "128x128"),
    offer<matmul<64, KAxis::First>>("matmul", "64x64"),
    offer<transpose<32>>("transpose", "32x32"),
    offer<transpose<64>>("transpose", "64x64"),
    offer<layer_norm<2>>("layer_norm", "8 cells a thread"),
    offer<layer_norm<3>>("layer_norm", "12 cells a thread"),
    offer<matmul<128, KAxis::Last>>("matmul_transposed", "128x128"),
    offer<matmul<64, KAxis::Last>>("matmul_transposed", "64x64"),
    offer<column_sums>("column_sums"),
    offer<n_body>("n_body"),
};

}  // namespace
}  // namespace peer

const CudaModule* open_cuda_module(int device) {
  using namespace peer;
  check(cudaSetDevice(device));
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  static const std::string version =
      "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + '.' + std::to_string(__CUDACC_VER_MINOR__);
  static const CudaModule self{{version.c_str(), kernels, std::size(kernels)}, cublas::open(), allocate, release, copy};
  return &self;
}
