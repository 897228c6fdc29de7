"""What the Python peers share: the exchange with bench_nests, and the timing.

bench_nests writes a kernel's inputs to a folder, as the raw files input0, input1 and so on. The peer leaves there the
result of each of its forms, and times.json, which lists them.
"""

import argparse
import json
import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

PAGE = 4096
LEAST_TURNS = 3
SECONDS = 0.5
TURN_SECONDS = 0.012
LEAST_SAMPLES = 3
LONG_CALL = 0.03


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """On pages that have been touched. NumPy asks for huge ones, as vcc does."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.full(size + PAGE, 0, np.uint8)
    return memory[-memory.ctypes.data % PAGE :][:size].view(dtype).reshape(shape)


@dataclass(frozen=True)
class Problem:
    kernel: str
    folder: Path
    threads: int
    n: int
    i: int
    j: int
    k: int

    def input(self, position: int, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
        array = aligned(shape, dtype)
        array[...] = np.fromfile(self.folder / f"input{position}", dtype).reshape(shape)
        return array


class Form(NamedTuple):
    """One way to compute a kernel. `result` is a view of what `run` writes, in the order of the kernel's axes."""

    name: str
    run: Callable[[], object]
    result: Array


def seconds_of(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def take_turn(run: Callable[[], object]) -> float:
    estimate = seconds_of(run)
    if estimate > LONG_CALL:
        return estimate
    samples: list[float] = []
    while len(samples) < LEAST_SAMPLES or sum(samples) < TURN_SECONDS:
        samples.append(seconds_of(run))
    return statistics.median(samples)


def measure(run: Callable[[], object]) -> float:
    """The best turn's median, as in measure.cpp."""
    start = time.perf_counter()
    turns: list[float] = []
    while len(turns) < LEAST_TURNS or time.perf_counter() - start < SECONDS:
        turns.append(take_turn(run))
    return min(turns)


def serve(version: str, forms: Callable[[Problem], Iterator[Form]]) -> None:
    parser = argparse.ArgumentParser(description="A peer of bench_nests, which runs it.")
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("kernel")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--sizes", type=int, nargs=4, required=True, metavar=("N", "I", "J", "K"))
    options = parser.parse_args()

    times: list[dict[str, object]] = []
    for form in forms(Problem(options.kernel, options.folder, options.threads, *options.sizes)):
        file = f"result{len(times)}"
        times.append({"name": form.name, "seconds": measure(form.run), "result": file})
        np.ascontiguousarray(form.result).tofile(options.folder / file)
        del form  # with its threads, which would spin beside the next form's
    (options.folder / "times.json").write_text(json.dumps(times))
