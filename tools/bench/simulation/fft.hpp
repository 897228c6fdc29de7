// Stockham's radix-2 FFT. Each pass goes from one array to another, so the result needs no reordering.
#pragma once

#include <bit>
#include <complex>

namespace simulation {

using Complex = std::complex<float>;

template <class Array, class... Indices>
Complex load_complex(const Array& array, Indices... indices) {
  return {array(indices..., 0), array(indices..., 1)};
}

template <class Array>
void store_complex(const Array& array, int row, int column, Complex value) {
  array(row, column, 0) = value.real();
  array(row, column, 1) = value.imag();
}

// Joins a row's transforms of length `span` in pairs, with `half` butterflies.
struct Pass {
  int row, half, span;
};

// twiddles(span + k) is exp(-i pi k / span).
template <class From, class Twiddles, class To>
void butterfly(const From& from, const Twiddles& twiddles, const To& to, Pass pass, int index) {
  const int k = index & (pass.span - 1);
  const Complex even = load_complex(from, pass.row, index);
  const Complex odd = load_complex(from, pass.row, index + pass.half) * load_complex(twiddles, pass.span + k);
  store_complex(to, pass.row, 2 * index - k, even + odd);
  store_complex(to, pass.row, 2 * index - k + pass.span, even - odd);
}

// Calls run_pass(from, to, span) for each pass. The targets alternate so that the last is `spectrum`.
template <class In, class Out, class RunPass>
void for_each_pass(int length, In signal, Out work, Out spectrum, RunPass run_pass) {
  const int passes = std::countr_zero(static_cast<unsigned>(length));
  In from = signal;
  for (int pass = 0; pass < passes; ++pass) {
    const Out to = (passes - pass) % 2 == 1 ? spectrum : work;
    run_pass(from, to, 1 << pass);
    from = to;
  }
}

}  // namespace simulation
