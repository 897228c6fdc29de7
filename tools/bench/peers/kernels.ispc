// kernels.hpp by hand in ISPC. Even work is one task a thread, and uneven work is one task a row.
#include "common.isph"

TASK triad(uniform int n, uniform float s, Floats a, Floats b, OutFloats c, uniform bool streaming) {
  SHARE(n, 64);
  uniform int first = begin;
  if (streaming)
    for (; first + programCount <= end; first += programCount)
      streaming_store(c + first, a[first + programIndex] + s * b[first + programIndex]);
  foreach (i = first ... end) c[i] = a[i] + s * b[i];
}

export void ispc_triad(const uniform Sizes& size, uniform float s, Floats a, Floats b, OutFloats c) {
  launch[thread_count()] triad(size.n, s, a, b, c, false);
}

export void ispc_triad_streaming(const uniform Sizes& size, uniform float s, Floats a, Floats b, OutFloats c) {
  launch[thread_count()] triad(size.n, s, a, b, c, true);
}

TASK dot(uniform int n, Floats a, Floats b, OutFloats parts) {
  SHARE(n, 256);
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  uniform int first = begin;
  for (; first + 4 * programCount <= end; first += 4 * programCount) {
    Floats x = a + first, y = b + first;
    s0 += x[programIndex] * y[programIndex];
    s1 += x[programIndex + programCount] * y[programIndex + programCount];
    s2 += x[programIndex + 2 * programCount] * y[programIndex + 2 * programCount];
    s3 += x[programIndex + 3 * programCount] * y[programIndex + 3 * programCount];
  }
  foreach (i = first ... end) s0 += a[i] * b[i];
  parts[taskIndex] = reduce_add(s0 + s1 + s2 + s3);
}

export void ispc_dot(const uniform Sizes& size, Floats a, Floats b, OutFloats result) {
  uniform float parts[MOST_THREADS];
  const uniform int tasks = thread_count();
  launch[tasks] dot(size.n, a, b, parts);
  sync;
  *result = 0;
  for (uniform int part = 0; part < tasks; ++part) *result += parts[part];
}

TASK mandelbrot(uniform int height, uniform int width, uniform int limit, uniform int* uniform steps) {
  const uniform float ci = -1 + 2 * (uniform float)taskIndex / height;
  uniform int* uniform row = steps + taskIndex * width;
  foreach (x = 0 ... width) {
    const float cr = -2 + 3 * (float)x / width;
    float zr = cr, zi = ci;
    int n = 0;
    bool inside = true;
    // A uniform loop lets the lanes that have left run on, so that the arithmetic never waits for a mask.
    for (uniform int step = 0; step < limit; ++step) {
      inside = and(inside, zr * zr + zi * zi <= 4);
      if (none(inside)) break;
      n = select(inside, n + 1, n);
      const float next = zr * zr - zi * zi + cr;
      zi = 2 * zr * zi + ci;
      zr = next;
    }
    row[x] = n;
  }
}

export void ispc_mandelbrot(const uniform Sizes& size, uniform int limit, uniform int* uniform steps) {
  launch[size.i] mandelbrot(size.i, size.j, limit, steps);
}

static inline float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419f * abs(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return select(d > 0, 1 - tail, tail);
}

TASK black_scholes(uniform int n, uniform float rate, uniform float volatility, Floats spot, Floats strike,
                        Floats years, OutFloats price) {
  SHARE(n, 64);
  foreach (i = begin ... end) {
    const float spread = volatility * sqrt(years[i]);
    const float d = (log(spot[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    price[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
  }
}

export void ispc_black_scholes(const uniform Sizes& size, uniform float rate, uniform float volatility, Floats spot,
                               Floats strike, Floats years, OutFloats price) {
  launch[thread_count()] black_scholes(size.n, rate, volatility, spot, strike, years, price);
}

TASK softmax(uniform int height, uniform int width, Floats x, OutFloats y) {
  SHARE(height, 1);
  for (uniform int i = begin; i < end; ++i) {
    Floats from = x + i * width;
    OutFloats to = y + i * width;
    float tops = from[0], sums = 0;
    foreach (j = 0 ... width) tops = max(tops, from[j]);
    const uniform float top = reduce_max(tops);
    foreach (j = 0 ... width) {
      const float weight = exp(from[j] - top);
      to[j] = weight;
      sums += weight;
    }
    const uniform float scale = 1 / reduce_add(sums);
    foreach (j = 0 ... width) to[j] *= scale;
  }
}

export void ispc_softmax(const uniform Sizes& size, Floats x, OutFloats y) {
  launch[thread_count()] softmax(size.i, size.j, x, y);
}

// Walks through its planes `rows` rows at a time, so that a plane's rows are still cached for its neighbours.
TASK heat_step(uniform Sizes size, uniform int rows, Floats u, OutFloats next) {
  SHARE(size.i - 2, 1);
  const uniform int row = size.k, plane = size.k * size.j;
  for (uniform int first = 1; first < size.j - 1; first += rows) {
    for (uniform int i = begin + 1; i <= end; ++i) {
      for (uniform int j = first; j < min(first + rows, size.j - 1); ++j) {
        Floats at = u + i * plane + j * row;
        Floats front = at - plane, back = at + plane, above = at - row, below = at + row;
        OutFloats to = next + i * plane + j * row;
        foreach (k = 1 ... row - 1)
          to[k] = 0.4f * at[k] + 0.1f * (front[k] + back[k] + above[k] + below[k] + at[k - 1] + at[k + 1]);
      }
    }
  }
}

export void ispc_heat_step(const uniform Sizes& size, Floats u, OutFloats next) {
  launch[thread_count()] heat_step(size, size.j, u, next);
}

export void ispc_heat_step_blocked(const uniform Sizes& size, Floats u, OutFloats next) {
  launch[thread_count()] heat_step(size, 64, u, next);
}

// Exact for every sum of nine bytes.
static inline uint8 ninth(uint16 sum) { return (uint8)(uint16)(((uint32)sum * 7282u) >> 16); }

#define COLUMN(x) ((uint16)above[x] + (uint16)level[x] + (uint16)below[x])
#define EDGE_COLUMN(x) ((uniform int)above[x] + (uniform int)level[x] + (uniform int)below[x])

TASK box_blur(uniform int height, uniform int width, Bytes from, OutBytes to) {
  SHARE(height, 1);
  const uniform int last = width - 1;
  for (uniform int y = begin; y < end; ++y) {
    Bytes above = from + max(y - 1, 0) * width, level = from + y * width;
    Bytes below = from + min(y + 1, height - 1) * width;
    OutBytes row = to + y * width;
    // ISPC masks bytes one at a time, so the last gang steps back and repeats some pixels instead.
    if (last > programCount) {
      for (uniform int first = 1; first < last; first += programCount) {
        const int x = min(first, last - programCount) + programIndex;
        row[x] = ninth(COLUMN(x - 1) + COLUMN(x) + COLUMN(x + 1));
      }
    } else {
      for (uniform int x = 1; x < last; ++x) row[x] = (EDGE_COLUMN(x - 1) + EDGE_COLUMN(x) + EDGE_COLUMN(x + 1)) / 9;
    }
    row[0] = (2 * EDGE_COLUMN(0) + EDGE_COLUMN(min(1, last))) / 9;
    row[last] = (2 * EDGE_COLUMN(last) + EDGE_COLUMN(max(last - 1, 0))) / 9;
  }
}

export void ispc_box_blur(const uniform Sizes& size, Bytes from, OutBytes to) {
  launch[thread_count()] box_blur(size.i, size.j, from, to);
}

TASK box_blur_separable(uniform int height, uniform int width, Bytes from, OutBytes to) {
  SHARE(height, 1);
  uniform uint16* uniform buffer = uniform new uniform uint16[width + 64];
  uniform uint16* uniform sums = buffer + 32;
  for (uniform int y = begin; y < end; ++y) {
    Bytes above = from + max(y - 1, 0) * width, level = from + y * width;
    Bytes below = from + min(y + 1, height - 1) * width;
    OutBytes row = to + y * width;
    foreach (x = 0 ... width) sums[x] = COLUMN(x);
    sums[-1] = sums[0];
    sums[width] = sums[width - 1];
    foreach (x = 0 ... width) row[x] = ninth(sums[x - 1] + sums[x] + sums[x + 1]);
  }
  delete buffer;
}

export void ispc_box_blur_separable(const uniform Sizes& size, Bytes from, OutBytes to) {
  launch[thread_count()] box_blur_separable(size.i, size.j, from, to);
}

// Scalar updates of four private tables, since a gather and a scatter cost more than they save.
TASK histogram(uniform int n, Bytes pixels, uniform int* uniform bins) {
  SHARE(n, 64);
  uniform int t0[256], t1[256], t2[256], t3[256];
  foreach (bin = 0 ... 256) t0[bin] = t1[bin] = t2[bin] = t3[bin] = 0;
  const uniform uint8* uniform at = pixels + begin;
  for (; at + 4 <= pixels + end; at += 4) {
    ++t0[(uniform int)at[0]];
    ++t1[(uniform int)at[1]];
    ++t2[(uniform int)at[2]];
    ++t3[(uniform int)at[3]];
  }
  for (; at < pixels + end; ++at) ++t0[(uniform int)*at];
  for (uniform int bin = 0; bin < 256; ++bin) atomic_add_global(&bins[bin], t0[bin] + t1[bin] + t2[bin] + t3[bin]);
}

export void ispc_histogram(const uniform Sizes& size, Bytes pixels, uniform int* uniform bins) {
  launch[thread_count()] histogram(size.n, pixels, bins);
}

// The four rows of a matrix from row i. Past the last row, that row is repeated.
#define FOUR_ROWS(type, name, matrix, height, width)                                      \
  type name##0 = matrix + i * width, name##1 = matrix + min(i + 1, height - 1) * width; \
  type name##2 = matrix + min(i + 2, height - 1) * width, name##3 = matrix + min(i + 3, height - 1) * width

TASK gemv(uniform int height, uniform int width, Floats a, Floats x, OutFloats y) {
  SHARE(height, 4);
  for (uniform int i = begin; i < end; i += 4) {
    FOUR_ROWS(Floats, a, a, height, width);
    FOUR_ROWS(OutFloats, y, y, height, 1);
    float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    foreach (k = 0 ... width) {
      s0 += a0[k] * x[k];
      s1 += a1[k] * x[k];
      s2 += a2[k] * x[k];
      s3 += a3[k] * x[k];
    }
    *y0 = reduce_add(s0);
    *y1 = reduce_add(s1);
    *y2 = reduce_add(s2);
    *y3 = reduce_add(s3);
  }
}

export void ispc_gemv(const uniform Sizes& size, Floats a, Floats x, OutFloats y) {
  launch[thread_count()] gemv(size.i, size.k, a, x, y);
}

// Copies a panel of b's columns, and then keeps a tile of c in registers: four rows by one gang, which the wide
// targets spread over two or four registers.
TASK matmul(uniform Sizes size, Floats a, Floats b, OutFloats c) {
  SHARE(size.j, programCount);
  varying float* uniform panel = uniform new varying float[size.k];
  for (uniform int first = begin; first < end; first += programCount) {
    const int j = first + programIndex;
    for (uniform int k = 0; k < size.k; ++k) {
      Floats row = b + k * size.j;
      float cells = 0;
      cif (j < end) cells = row[j];
      panel[k] = cells;
    }
    for (uniform int i = 0; i < size.i; i += 4) {
      FOUR_ROWS(Floats, a, a, size.i, size.k);
      FOUR_ROWS(OutFloats, c, c, size.i, size.j);
      float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
      for (uniform int64 k = 0; k < size.k; ++k) {
        s0 += a0[k] * panel[k];
        s1 += a1[k] * panel[k];
        s2 += a2[k] * panel[k];
        s3 += a3[k] * panel[k];
      }
      cif (j < end) {
        c0[j] = s0;
        c1[j] = s1;
        c2[j] = s2;
        c3[j] = s3;
      }
    }
  }
  delete panel;
}

export void ispc_matmul(const uniform Sizes& size, Floats a, Floats b, OutFloats c) {
  launch[thread_count()] matmul(size, a, b, c);
}
