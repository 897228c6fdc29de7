// The same source for another compiler: PolyBench's loops under POLLY, and otherwise the functions.
#include <vcc/attribute.hpp>

#include <iterator>

#include "arguments.hpp"
#include "functions.hpp"
#include "polybench.hpp"

namespace {

// A call through a pointer that the compiler cannot follow keeps the function as it is, with its `restrict`.
template <auto Function>
constexpr PeerKernel offer(const char* name) {
  return {name, "", [](const Sizes* sizes, void* const* arguments) {
            const volatile auto function = Function;
            existing::call(function, *sizes, arguments);
          }};
}

#define OFFER(package, name) offer<package::name>(#name)

constexpr PeerKernel kernels[] = {
#ifdef POLLY
    OFFER(polybench, gemm),           OFFER(polybench, mm2),       OFFER(polybench, syrk),
    OFFER(polybench, trmm),           OFFER(polybench, doitgen),   OFFER(polybench, covariance),
    OFFER(polybench, atax),           OFFER(polybench, bicg),      OFFER(polybench, mvt),
    OFFER(polybench, gemver),         OFFER(polybench, jacobi_2d), OFFER(polybench, fdtd_2d),
    OFFER(polybench, heat_3d),        OFFER(polybench, adi),       OFFER(polybench, lu),
    OFFER(polybench, floyd_warshall),
#else
    OFFER(functions, advance),
    OFFER(functions, attract),
    OFFER(functions, nearest),
    OFFER(functions, tone_map),
    OFFER(functions, luminance_histogram),
    OFFER(functions, sharpen),
    OFFER(functions, price),
    OFFER(functions, filter),
#endif
};

}  // namespace

const Peer* bench_peer() {
  static constexpr Peer self{peer::compiler, kernels, std::size(kernels)};
  return &self;
}
