// Plain loops on one thread. These also give the results that every other contender is checked against.
#include <iterator>
#include <limits>

#include "formulas.hpp"
#include "simulation_loops.hpp"

namespace peer {
namespace {

void triad(Sizes size, float s, const float* a, const float* b, float* c) {
  for (Index i = 0; i < size.n; ++i) c[i] = a[i] + s * b[i];
}

float dot_product(const float* a, const float* b, Index count) {
  float sum = 0;
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

void dot(Sizes size, const float* a, const float* b, float* result) { *result = dot_product(a, b, size.n); }

void mandelbrot(Sizes size, int limit, int* steps) {
  for (int y = 0; y < size.i; ++y)
    for (int x = 0; x < size.j; ++x)
      steps[y * size.j + x] = escape_steps(real_part(x, size.j), imaginary_part(y, size.i), limit);
}

void black_scholes(Sizes size, float rate, float volatility, const float* spot, const float* strike, const float* years,
                   float* price) {
  for (Index i = 0; i < size.n; ++i) price[i] = call_price(rate, volatility, spot[i], strike[i], years[i]);
}

void softmax(Sizes size, const float* x, float* y) {
  for (Index i = 0; i < size.i; ++i, x += size.j, y += size.j) {
    const float top = *std::max_element(x, x + size.j);
    float sum = 0;
    for (Index j = 0; j < size.j; ++j) sum += y[j] = std::exp(x[j] - top);
    const float scale = 1 / sum;
    for (Index j = 0; j < size.j; ++j) y[j] *= scale;
  }
}

void heat_step(Sizes size, const float* u, float* next) {
  const Index row = size.k, plane = row * size.j;
  for (Index i = 1; i < size.i - 1; ++i)
    for (Index j = 1; j < size.j - 1; ++j)
      for (Index k = 1; k < size.k - 1; ++k)
        next[i * plane + j * row + k] = heated(u + i * plane + j * row + k, row, plane);
}

void box_blur(Sizes size, const std::uint8_t* in, std::uint8_t* out) {
  for (Index y = 0; y < size.i; ++y)
    for (Index x = 0; x < size.j; ++x) out[y * size.j + x] = blurred(in, size.i, size.j, y, x);
}

void histogram(Sizes size, const std::uint8_t* pixels, int* bins) {
  for (Index i = 0; i < size.n; ++i) ++bins[pixels[i]];
}

void gemv(Sizes size, const float* a, const float* x, float* y) {
  for (Index i = 0; i < size.i; ++i) y[i] = dot_product(a + i * size.k, x, size.k);
}

void matmul(Sizes size, const float* a, const float* b, float* c) {
  std::fill_n(c, size.i * size.j, 0.0f);
  for (Index i = 0; i < size.i; ++i) {
    for (Index k = 0; k < size.k; ++k) {
      const float factor = a[i * size.k + k];
      for (Index j = 0; j < size.j; ++j) c[i * size.j + j] += factor * b[k * size.j + j];
    }
  }
}

void n_body(Sizes size, const float* x, const float* y, const float* z, const float* mass, float* ax, float* ay,
            float* az) {
  for (Index i = 0; i < size.n; ++i) {
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (Index j = 0; j < size.n; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = mass[j] * inverse * inverse * inverse;
      sum_x += pull * dx;
      sum_y += pull * dy;
      sum_z += pull * dz;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
    az[i] = sum_z;
  }
}

void transpose(Sizes size, const float* in, float* out) {
  for (Index i = 0; i < size.i; ++i)
    for (Index j = 0; j < size.j; ++j) out[j * size.i + i] = in[i * size.j + j];
}

void sparse_gemv(Sizes size, const int* starts, const int* columns, const float* values, const float* x, float* y) {
  for (Index i = 0; i < size.i; ++i) {
    float sum = 0;
    for (Index entry = starts[i]; entry < starts[i + 1]; ++entry) sum += values[entry] * x[columns[entry]];
    y[i] = sum;
  }
}

void layer_norm(Sizes size, const float* x, const float* gain, const float* bias, float* y) {
  const auto width = static_cast<float>(size.j);
  for (Index i = 0; i < size.i; ++i, x += size.j, y += size.j) {
    float sum = 0, squares = 0;
    for (Index j = 0; j < size.j; ++j) sum += x[j];
    const float mean = sum / width;
    for (Index j = 0; j < size.j; ++j) squares += (x[j] - mean) * (x[j] - mean);
    const float scale = 1 / std::sqrt(squares / width + 1e-5f);
    for (Index j = 0; j < size.j; ++j) y[j] = (x[j] - mean) * scale * gain[j] + bias[j];
  }
}

void convolve(Sizes size, const float* in, const float* weights, float* out) {
  for (Index y = 0; y < size.i; ++y)
    for (Index x = 0; x < size.j; ++x) out[y * size.j + x] = convolved(in, weights, size.i, size.j, y, x);
}

void matmul_transposed(Sizes size, const float* a, const float* b, float* c) {
  for (Index i = 0; i < size.i; ++i)
    for (Index j = 0; j < size.j; ++j) c[i * size.j + j] = dot_product(a + i * size.k, b + j * size.k, size.k);
}

void nearest_centre(Sizes size, const float* points, const float* centres, int* nearest) {
  for (Index i = 0; i < size.n; ++i) {
    float least = std::numeric_limits<float>::max();
    for (int j = 0; j < size.j; ++j) {
      float distance = 0;
      for (Index k = 0; k < size.k; ++k) {
        const float difference = points[i * size.k + k] - centres[j * size.k + k];
        distance += difference * difference;
      }
      if (distance >= least) continue;
      least = distance;
      nearest[i] = j;
    }
  }
}

void column_sums(Sizes size, const float* x, float* sums) {
  std::fill_n(sums, size.j, 0.0f);
  for (Index i = 0; i < size.i; ++i)
    for (Index j = 0; j < size.j; ++j) sums[j] += x[i * size.j + j];
}

void rgb_to_grey(Sizes size, const std::uint8_t* rgb, std::uint8_t* grey) {
  for (Index i = 0; i < size.n; ++i) grey[i] = grey_of(rgb + 3 * i);
}

void collatz(Sizes size, int* steps) {
  for (Index i = 0; i < size.n; ++i) steps[i] = collatz_steps(static_cast<std::uint64_t>(i + 1));
}

struct InOrder {
  template <class Body>
  static void run(int count, Body body) {
    for (int index = 0; index < count; ++index) body(index);
  }
};

constexpr PeerKernel kernels[] = {
    offer<triad>("triad"),
    offer<dot>("dot"),
    offer<mandelbrot>("mandelbrot"),
    offer<black_scholes>("black_scholes"),
    offer<softmax>("softmax"),
    offer<heat_step>("heat_step"),
    offer<box_blur>("box_blur"),
    offer<histogram>("histogram"),
    offer<gemv>("gemv"),
    offer<matmul>("matmul"),
    offer<n_body>("n_body"),
    offer<transpose>("transpose"),
    offer<sparse_gemv>("sparse_gemv"),
    offer<layer_norm>("layer_norm"),
    offer<convolve>("convolve"),
    offer<matmul_transposed>("matmul_transposed"),
    offer<nearest_centre>("nearest_centre"),
    offer<column_sums>("column_sums"),
    offer<rgb_to_grey>("rgb_to_grey"),
    offer<collatz>("collatz"),
    offer<ambient_occlusion<InOrder>>("ambient_occlusion"),
    offer<volume<InOrder>>("volume"),
    offer<ray_tree<InOrder>>("ray_tree"),
    offer<noise<InOrder>>("noise"),
    offer<forces<InOrder>>("forces"),
    offer<fft<InOrder>>("fft"),
};

}  // namespace
}  // namespace peer

const Peer* bench_peer() {
  static constexpr Peer self{peer::compiler, peer::kernels, std::size(peer::kernels)};
  return &self;
}
