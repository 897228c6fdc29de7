// The kernels that a BLAS has.
#include <iterator>

#include "peer.hpp"

// Declared here, since every distribution keeps cblas.h somewhere else.
extern "C" {
float cblas_sdot(int n, const float* x, int x_step, const float* y, int y_step);
void cblas_sgemv(int order, int transpose, int m, int n, float alpha, const float* a, int a_stride, const float* x,
                 int x_step, float beta, float* y, int y_step);
void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha, const float* a,
                 int a_stride, const float* b, int b_stride, float beta, float* c, int c_stride);
char* openblas_get_config();
}

namespace peer {
namespace {

constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int transposed = 112;

void dot(Sizes size, const float* a, const float* b, float* result) { *result = cblas_sdot(size.n, a, 1, b, 1); }

void gemv(Sizes size, const float* a, const float* x, float* y) {
  cblas_sgemv(row_major, as_stored, size.i, size.k, 1, a, size.k, x, 1, 0, y, 1);
}

void matmul(Sizes size, const float* a, const float* b, float* c) {
  cblas_sgemm(row_major, as_stored, as_stored, size.i, size.j, size.k, 1, a, size.k, b, size.j, 0, c, size.j);
}

void matmul_transposed(Sizes size, const float* a, const float* b, float* c) {
  cblas_sgemm(row_major, as_stored, transposed, size.i, size.j, size.k, 1, a, size.k, b, size.k, 0, c, size.j);
}

constexpr PeerKernel kernels[] = {
    offer<dot>("dot"),
    offer<gemv>("gemv"),
    offer<matmul>("matmul"),
    offer<matmul_transposed>("matmul_transposed"),
};

}  // namespace
}  // namespace peer

const Peer* bench_peer() {
  static const Peer self{openblas_get_config(), peer::kernels, std::size(peer::kernels)};
  return &self;
}
