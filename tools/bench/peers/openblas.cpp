// The kernels that a BLAS has.
#include <algorithm>
#include <iterator>
#include <vector>

#include "../nests/kernels/factors.hpp"
#include "arrays.hpp"

// Declared here, since every distribution keeps cblas.h somewhere else.
extern "C" {
float cblas_sdot(int n, const float* x, int x_step, const float* y, int y_step);
void cblas_sgemv(int order, int transpose, int m, int n, float alpha, const float* a, int a_stride, const float* x,
                 int x_step, float beta, float* y, int y_step);
void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha, const float* a,
                 int a_stride, const float* b, int b_stride, float beta, float* c, int c_stride);
void cblas_daxpy(int n, double alpha, const double* x, int x_step, double* y, int y_step);
void cblas_dgemv(int order, int transpose, int m, int n, double alpha, const double* a, int a_stride, const double* x,
                 int x_step, double beta, double* y, int y_step);
void cblas_dger(int order, int m, int n, double alpha, const double* x, int x_step, const double* y, int y_step,
                double* a, int a_stride);
void cblas_dgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, double alpha, const double* a,
                 int a_stride, const double* b, int b_stride, double beta, double* c, int c_stride);
void cblas_dsyrk(int order, int triangle, int transpose, int n, int k, double alpha, const double* a, int a_stride,
                 double beta, double* c, int c_stride);
void cblas_dtrmm(int order, int side, int triangle, int transpose, int diagonal, int m, int n, double alpha,
                 const double* a, int a_stride, double* b, int b_stride);
// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
void dgetrf_(const int* m, const int* n, double* a, const int* a_stride, int* pivots, int* status);
char* openblas_get_config();
}

namespace peer {
namespace {

using nests::alpha;
using nests::beta;

constexpr int row_major = 101;
constexpr int as_stored = 111;
constexpr int transposed = 112;
constexpr int upper = 121;
constexpr int lower = 122;
constexpr int unit_diagonal = 132;
constexpr int on_the_left = 141;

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

// c = scale a b + keep c.
void multiply(Sizes size, double scale, const double* a, const double* b, double keep, double* c) {
  cblas_dgemm(row_major, as_stored, as_stored, size.i, size.j, size.k, scale, a, size.k, b, size.j, keep, c, size.j);
}

void gemm(Sizes size, double* c, const double* a, const double* b) { multiply(size, alpha, a, b, beta, c); }

void mm2(Sizes size, double* d, const double* a, const double* b, const double* c) {
  double* ab = scratch(size.i * size.j);
  multiply(size, alpha, a, b, 0, ab);
  multiply({.i = size.i, .j = size.n, .k = size.j}, 1, ab, c, beta, d);
}

void syrk(Sizes size, double* c, const double* a) {
  cblas_dsyrk(row_major, lower, as_stored, size.i, size.k, alpha, a, size.k, beta, c, size.j);
}

void trmm(Sizes size, double* b, const double* a) {
  cblas_dtrmm(row_major, on_the_left, lower, transposed, unit_diagonal, size.i, size.j, alpha, a, size.i, b, size.j);
}

// In slabs, so that the product is still in the cache when it is copied back.
void doitgen(Sizes size, double* a, const double* c4) {
  const int slab = 10 * size.j;
  double* product = scratch(slab * size.k);
  for (int first = 0; first < size.i * size.j; first += slab) {
    const int rows = std::min(slab, size.i * size.j - first);
    multiply({.i = rows, .j = size.k, .k = size.k}, 1, a + first * size.k, c4, 0, product);
    std::copy_n(product, rows * size.k, a + first * size.k);
  }
}

void covariance(Sizes size, double* out_cells, double* data_cells) {
  const Matrix out{out_cells, size.j}, data{data_cells, size.j};
  std::vector<double> mean(static_cast<std::size_t>(size.j));
  for (Index k = 0; k < size.k; ++k) cblas_daxpy(size.j, 1.0 / size.k, &data(k, 0), 1, mean.data(), 1);
  for (Index k = 0; k < size.k; ++k) cblas_daxpy(size.j, -1, mean.data(), 1, &data(k, 0), 1);
  cblas_dsyrk(row_major, upper, transposed, size.j, size.k, 1.0 / (size.k - 1), data_cells, size.j, 0, out_cells,
              size.j);
  for (Index i = 0; i < size.i; ++i)
    for (Index j = 0; j < i; ++j) out(i, j) = out(j, i);
}

// y = scale a x + keep y, or the same with a's transpose.
void apply(Sizes size, int transpose, double scale, const double* a, const double* x, double keep, double* y) {
  cblas_dgemv(row_major, transpose, size.i, size.j, scale, a, size.j, x, 1, keep, y, 1);
}

void atax(Sizes size, double* y, const double* a, const double* x) {
  double* ax = scratch(size.i);
  apply(size, as_stored, 1, a, x, 0, ax);
  apply(size, transposed, 1, a, ax, 0, y);
}

void bicg(Sizes size, double* s, double* q, const double* a, const double* p, const double* r) {
  apply(size, as_stored, 1, a, p, 0, q);
  apply(size, transposed, 1, a, r, 0, s);
}

void mvt(Sizes size, double* x1, double* x2, const double* a, const double* y1, const double* y2) {
  apply(size, as_stored, 1, a, y1, 1, x1);
  apply(size, transposed, 1, a, y2, 1, x2);
}

void gemver(Sizes size, double* w, double* x, double* a, const double* u1, const double* v1, const double* u2,
            const double* v2, const double* y, const double* z) {
  cblas_dger(row_major, size.i, size.j, 1, u1, 1, v1, 1, a, size.j);
  cblas_dger(row_major, size.i, size.j, 1, u2, 1, v2, 1, a, size.j);
  apply(size, transposed, beta, a, y, 1, x);
  cblas_daxpy(size.j, 1, z, 1, x, 1);
  apply(size, as_stored, alpha, a, x, 1, w);
}

// LAPACK's matrices are column-major, and both transposes are timed. The diagonal dominates, so no rows are swapped.
void lu(Sizes size, double* cells) {
  const auto transpose = [a = Matrix{cells, size.j}] {
    for (Index i = 0; i < a.columns; ++i)
      for (Index j = 0; j < i; ++j) std::swap(a(i, j), a(j, i));
  };
  std::vector<int> pivots(static_cast<std::size_t>(size.i));
  int status = 0;
  transpose();
  dgetrf_(&size.i, &size.j, cells, &size.i, pivots.data(), &status);
  transpose();
}

constexpr PeerKernel kernels[] = {
    offer<dot>("dot"),         offer<gemv>("gemv"),
    offer<matmul>("matmul"),   offer<matmul_transposed>("matmul_transposed"),
    offer<gemm>("gemm"),       offer<mm2>("mm2"),
    offer<syrk>("syrk"),       offer<trmm>("trmm"),
    offer<doitgen>("doitgen"), offer<covariance>("covariance"),
    offer<atax>("atax"),       offer<bicg>("bicg"),
    offer<mvt>("mvt"),         offer<gemver>("gemver"),
    offer<lu>("lu"),           offer<matmul>("sgemm"),
};

}  // namespace
}  // namespace peer

const Peer* bench_peer() {
  static const Peer self{openblas_get_config(), peer::kernels, std::size(peer::kernels)};
  return &self;
}
