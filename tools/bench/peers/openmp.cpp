// The OpenMP peer, and the probes of what the machine can do.
#include <cstring>
#include <iterator>

#include "openmp_kernels.hpp"
#include "openmp_more_kernels.hpp"
#include "openmp_nests.hpp"
#include "openmp_simulation_kernels.hpp"

namespace peer {
namespace {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
#elif defined(__AVX__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif
using Vector [[gnu::vector_size(vector_bytes)]] = float;

// I tasks of J steps each. The twelve chains are independent, so nothing waits.
void multiply_add(Sizes size, float factor, float* result) {
  float total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total) firstprivate(size, factor)
  for (int task = 0; task < size.i; ++task) {
    Vector chains[12];
    for (int chain = 0; chain < 12; ++chain) chains[chain] = Vector{} + static_cast<float>(task + chain);
    for (int step = 0; step < size.j * (64 / vector_bytes); ++step) {
#pragma GCC unroll 12
      for (Vector& chain : chains) chain = chain * factor + factor;
    }
    Vector sum{};
    for (const Vector& chain : chains) sum += chain;
    for (int lane = 0; lane < vector_bytes / 4; ++lane) total += sum[lane];
  }
  *result = total;
}

// Large pieces let the C library use streaming stores.
void copy_memory(Sizes size, const float* from, float* to) {
  const Index piece = size.n / size.i;
#pragma omp parallel for
  for (Index part = 0; part < size.i; ++part)
    std::memcpy(to + part * piece, from + part * piece, static_cast<std::size_t>(piece) * sizeof(float));
}

constexpr PeerKernel kernels[] = {
    offer<triad>("triad"),
    offer<triad_streaming>("triad", "streaming"),
    offer<dot>("dot"),
    offer<dot_unrolled>("dot", "unrolled"),
    offer<mandelbrot>("mandelbrot"),
    offer<mandelbrot_masked>("mandelbrot", "masks by hand"),
    offer<black_scholes>("black_scholes"),
    offer<softmax>("softmax"),
    offer<heat_step<1 << 20>>("heat_step"),
    offer<heat_step<64>>("heat_step", "blocked"),
    offer<box_blur>("box_blur"),
    offer<box_blur_separable>("box_blur", "separable"),
    offer<histogram<1>>("histogram"),
    offer<histogram<4>>("histogram", "4 tables"),
    offer<gemv>("gemv"),
    offer<gemv_four_rows>("gemv", "4 rows"),
    offer<matmul>("matmul"),
    offer<matmul_tiled<vector_bytes == 64 ? 64 : 16>>("matmul", "tiled"),
    offer<n_body>("n_body"),
    offer<transpose<16>>("transpose", "16 x 16"),
    offer<transpose<64>>("transpose", "64 x 64"),
    offer<sparse_gemv>("sparse_gemv"),
    offer<layer_norm>("layer_norm"),
    offer<convolve>("convolve"),
    offer<matmul_transposed>("matmul_transposed"),
    offer<matmul_tiled<vector_bytes == 64 ? 64 : 16, true>>("matmul_transposed", "tiled"),
    offer<nearest_centre>("nearest_centre"),
    offer<column_sums>("column_sums"),
    offer<rgb_to_grey>("rgb_to_grey"),
    offer<collatz>("collatz"),
    offer<ambient_occlusion<OnThreads>>("ambient_occlusion"),
    offer<volume<OnThreads>>("volume"),
    offer<ray_tree<OnThreads>>("ray_tree"),
    offer<noise<OnThreads>>("noise"),
    offer<noise_by_octaves>("noise", "by octaves"),
    offer<forces_by_runs>("forces"),  // g++ 12 vectorizes the plain form wrongly under -ffast-math
    offer<fft<OnThreads>>("fft"),
    offer<fft_by_blocks>("fft", "by blocks"),
    offer<gemm>("gemm"),
    offer<mm2>("mm2"),
    offer<syrk>("syrk"),
    offer<trmm>("trmm"),
    offer<doitgen>("doitgen"),
    offer<covariance>("covariance"),
    offer<atax>("atax"),
    offer<bicg>("bicg"),
    offer<mvt>("mvt"),
    offer<gemver>("gemver"),
    offer<jacobi_2d>("jacobi_2d"),
    offer<fdtd_2d>("fdtd_2d"),
    offer<heat_3d>("heat_3d"),
    offer<adi>("adi"),
    offer<lu>("lu"),
    offer<floyd_warshall>("floyd_warshall"),
    offer<matmul_tiled<vector_bytes == 64 ? 64 : 16>>("sgemm reference"),
    offer<multiply_add>("multiply_add"),
    offer<copy_memory>("copy_memory"),
    offer<dot>("read_memory"),
    offer<dot_unrolled>("read_memory", "unrolled"),
};

}  // namespace
}  // namespace peer

const Peer* bench_peer() {
  static constexpr Peer self{peer::compiler, peer::kernels, std::size(peer::kernels)};
  return &self;
}
