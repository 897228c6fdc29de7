"""The same kernels for Numba. Every constant is a float32, or Numba would compute in doubles."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

# Its TBB layer stalls for milliseconds on few cores.
numba_config: Any = numba.config
numba_config.THREADING_LAYER = "omp"

Array = NDArray[Any]
f32 = np.float32
prange: Callable[..., range] = numba.prange
compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(parallel=True, fastmath=True, cache=True)


@compiled
def axpy(a: np.float32, x: Array, y: Array) -> None:
    for i in prange(len(y)):
        y[i] += a * x[i]


@compiled
def option_prices(spot: Array, strike: Array, years: Array, price: Array) -> None:
    for i in prange(len(price)):
        spread = f32(0.3) * math.sqrt(years[i])
        d = (math.log(spot[i] / strike[i]) + f32(0.065) * years[i]) / spread
        first, second = math.erfc(-d * f32(0.70710678)), math.erfc((spread - d) * f32(0.70710678))
        price[i] = f32(0.5) * (spot[i] * first - strike[i] * math.exp(f32(-0.02) * years[i]) * second)


@compiled
def mandelbrot(counts: Array) -> None:
    for i in prange(counts.shape[0]):
        for j in range(counts.shape[1]):
            real, imaginary = f32(j) / f32(400) - f32(2), f32(i) / f32(400) - f32(1)
            x, y, count = f32(0), f32(0), 0
            while count < 200 and x * x + y * y < f32(4):
                x, y = x * x - y * y + real, f32(2) * x * y + imaginary
                count += 1
            counts[i, j] = count


@compiled
def stencil(u: Array, v: Array) -> None:
    for i in prange(1, u.shape[0] - 1):
        for j in range(1, u.shape[1] - 1):
            v[i, j] = f32(0.25) * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


@compiled
def distances(a: Array, b: Array, d: Array) -> None:
    for i in prange(d.shape[0]):
        for j in range(d.shape[1]):
            total = f32(0)
            for k in range(a.shape[1]):
                total += (a[i, k] - b[j, k]) * (a[i, k] - b[j, k])
            d[i, j] = math.sqrt(total)


@compiled
def sparse_product(starts: Array, columns: Array, values: Array, x: Array, y: Array) -> None:
    for row in prange(len(y)):
        total = f32(0)
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        y[row] = total


@compiled
def dot(x: Array, y: Array) -> np.float32:
    total = f32(0)
    for i in prange(len(x)):
        total += x[i] * y[i]
    return total
