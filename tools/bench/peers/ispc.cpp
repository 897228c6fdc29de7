// The host side of kernels.ispc and simulation.ispc: their table, and a task system on OpenMP's threads.
#include <omp.h>

#include <iterator>

#include "peer.hpp"

extern "C" {

void ispc_triad(const Sizes&, float, const float*, const float*, float*);
void ispc_triad_streaming(const Sizes&, float, const float*, const float*, float*);
void ispc_dot(const Sizes&, const float*, const float*, float*);
void ispc_mandelbrot(const Sizes&, int, int*);
void ispc_black_scholes(const Sizes&, float, float, const float*, const float*, const float*, float*);
void ispc_softmax(const Sizes&, const float*, float*);
void ispc_heat_step(const Sizes&, const float*, float*);
void ispc_heat_step_blocked(const Sizes&, const float*, float*);
void ispc_box_blur(const Sizes&, const std::uint8_t*, std::uint8_t*);
void ispc_box_blur_separable(const Sizes&, const std::uint8_t*, std::uint8_t*);
void ispc_histogram(const Sizes&, const std::uint8_t*, int*);
void ispc_gemv(const Sizes&, const float*, const float*, float*);
void ispc_matmul(const Sizes&, const float*, const float*, float*);
void ispc_ambient_occlusion(const Sizes&, int, const float*, float*);
void ispc_volume(const Sizes&, const float*, float*);
void ispc_ray_tree(const Sizes&, const float*, const int*, const float*, float*, int*);
void ispc_noise(const Sizes&, int, const int*, float*);
void ispc_forces(const Sizes&, int, const float*, const int*, float*);
void ispc_forces_by_neighbours(const Sizes&, int, const float*, const int*, float*);
void ispc_fft(const Sizes&, const float*, const float*, float*, float*);

int thread_count() { return omp_get_max_threads(); }

// NOLINTBEGIN(readability-identifier-naming): ISPC chose these names.

// Holds a launch's parameters. Launches do not nest, and each has ended when ISPCLaunch returns.
void* ISPCAlloc(void** handle, std::int64_t, std::int32_t) {
  alignas(256) static char parameters[4096];
  return *handle = parameters;
}

void ISPCSync(void*) {}

// One task a thread keeps its data in that thread's cache from launch to launch. More tasks are handed out on demand.
void ISPCLaunch(void**, void* function, void* parameters, int count, int, int) {
  using Task = void (*)(void*, int, int, int, int, int, int, int, int, int, int);
  const int threads = thread_count();
  omp_set_schedule(count <= threads ? omp_sched_static : omp_sched_dynamic, 1);
#pragma omp parallel for schedule(runtime)
  for (int task = 0; task < count; ++task)
    reinterpret_cast<Task>(function)(parameters, omp_get_thread_num(), threads, task, count, task, 0, 0, count, 1, 1);
}

// NOLINTEND(readability-identifier-naming)
}

namespace peer {
namespace {

constexpr PeerKernel kernels[] = {
    offer<ispc_triad>("triad"),
    offer<ispc_triad_streaming>("triad", "streaming"),
    offer<ispc_dot>("dot"),
    offer<ispc_mandelbrot>("mandelbrot"),
    offer<ispc_black_scholes>("black_scholes"),
    offer<ispc_softmax>("softmax"),
    offer<ispc_heat_step>("heat_step"),
    offer<ispc_heat_step_blocked>("heat_step", "blocked"),
    offer<ispc_box_blur>("box_blur"),
    offer<ispc_box_blur_separable>("box_blur", "separable"),
    offer<ispc_histogram>("histogram"),
    offer<ispc_gemv>("gemv"),
    offer<ispc_matmul>("matmul"),
    offer<ispc_ambient_occlusion>("ambient_occlusion"),
    offer<ispc_volume>("volume"),
    offer<ispc_ray_tree>("ray_tree"),
    offer<ispc_noise>("noise"),
    offer<ispc_forces>("forces"),
    offer<ispc_forces_by_neighbours>("forces", "lanes over neighbours"),
    offer<ispc_fft>("fft"),
};

}  // namespace
}  // namespace peer

#ifndef BENCH_ISPC_VERSION
#define BENCH_ISPC_VERSION ""
#endif

const Peer* bench_peer() {
  static constexpr Peer self{BENCH_ISPC_VERSION, peer::kernels, std::size(peer::kernels)};
#ifdef BENCH_ISPC_AVX512
  return __builtin_cpu_supports("avx512bw") ? &self : nullptr;
#else
  return __builtin_cpu_supports("avx2") ? &self : nullptr;
#endif
}
