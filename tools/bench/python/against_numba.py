"""Times calls from Python beside Numba's. It needs the packages vcc and numba, and the `vcc` program in PATH."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba_kernels
import numpy as np

import vcc

HERE = Path(__file__).parent
TURNS = 7


def cases() -> dict[str, list[Any]]:
    """Each kernel's arguments. The last is its output, unless it returns one."""
    random = np.random.default_rng(1)

    def some(*shape: int) -> Any:
        return 1 + random.random(shape, np.float32)

    rows = 1 << 17
    starts = np.cumsum([0, *random.integers(1, 32, rows)], dtype=np.int32)
    columns = np.repeat(np.arange(rows), np.diff(starts)) + random.integers(0, 2048, starts[-1])
    return {
        "option_prices": [some(1 << 20) for _ in range(4)],
        "mandelbrot": [np.zeros((800, 1200), np.int32)],
        "stencil": [some(1024, 1024), some(1024, 1024)],
        "distances": [some(1000, 64), some(1000, 64), some(1000, 1000)],
        "sparse_product": [starts, (columns % rows).astype(np.int32), some(starts[-1]), some(rows), some(rows)],
        "dot": [some(1 << 20), some(1 << 20)],
    }


def output_of(kernel: Callable[..., Any], arguments: list[Any]) -> Any:
    output = arguments[-1].copy()
    result = kernel(*arguments[:-1], output)
    return output if result is None else result


def race(*calls: Callable[[], Any]) -> list[float]:
    """The median seconds of each. They take turns, with a pause in which the last one's threads stop spinning."""
    counts = [max(1, int(0.1 / min(timeit.repeat(call, number=1, repeat=3)))) for call in calls]
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(TURNS):
        for call, count, own in zip(calls, counts, times, strict=True):
            time.sleep(0.1)
            own.append(timeit.timeit(call, number=count) / count)
    return [statistics.median(own) for own in times]


def time_to_first_result(setup: str, **variables: str) -> float:
    program = f"import numpy as np; x = np.ones(64, np.float32); {setup}; assert dot(x, x) == 64"
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], cwd=HERE, env=os.environ | variables, check=True)
    return time.perf_counter() - start


def print_start_times() -> None:
    source = (HERE / "kernels.cpp").read_text()
    dot = "using In = std::span<const float>;" + source[source.index("[[device]] float dot") :]
    setups = {
        "vcc": f"import vcc; dot = vcc.compile({dot!r}, 'native', fast_math=True).main.dot",
        "Numba": "from numba_kernels import dot",
    }
    for name, setup in setups.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (time_to_first_result(setup, VCC_CACHE_DIR=cache, NUMBA_CACHE_DIR=cache) for _ in range(4))
        print(f"{name}: a new process has its first result in {cold:.2f} s, or {min(warm):.2f} s from the cache")


def main() -> None:
    kernels = vcc.build(HERE / "kernels.cpp", "native", fast_math=True).main
    x, y = np.zeros(64, np.float32), np.zeros(64, np.float32)
    # Apart, and vcc first, since Numba's threads spin on after a call.
    (ours,), (theirs,) = race(partial(kernels.axpy, 2.0, x, y)), race(partial(numba_kernels.axpy, np.float32(2), x, y))
    print(f"A call on 64 elements takes {ours * 1e6:.2f} µs, and Numba's {theirs * 1e6:.2f} µs")

    ratios = []
    print(f"{'kernel':16}{'vcc, ms':>10}{'Numba, ms':>11}{'ratio':>8}")
    for name, arguments in cases().items():
        pair = getattr(kernels, name), getattr(numba_kernels, name)
        outputs = [output_of(kernel, arguments) for kernel in pair]
        # Rounding changes where a few of the Mandelbrot set's points escape.
        if np.mean(np.isclose(outputs[0], outputs[1], rtol=2e-3, atol=1e-5)) < 0.99:
            sys.exit(f"the results of {name} differ")
        ours, theirs = race(*(partial(kernel, *arguments) for kernel in pair))
        ratios.append(theirs / ours)
        print(f"{name:16}{ours * 1e3:10.3f}{theirs * 1e3:11.3f}{theirs / ours:8.2f}")
    print(f"{'geometric mean':37}{statistics.geometric_mean(ratios):8.2f}")

    print_start_times()


if __name__ == "__main__":
    main()
