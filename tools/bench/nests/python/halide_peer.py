"""The image pipelines in Halide, with a schedule by hand and with those of two autoschedulers."""

import importlib.metadata
import os
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import halide as hl
import numpy as np
from peer import Array, Form, Problem, aligned, serve

Window: TypeAlias = Callable[[int, int], hl.Expr]

x, y, colour = hl.Var("x"), hl.Var("y"), hl.Var("colour")


class Stages(NamedTuple):
    inner: list[hl.Func]
    out: hl.Func


def stage(value: hl.Expr) -> hl.Func:
    function = hl.Func()
    function[x, y] = value
    return function


def window(function: hl.Func) -> Window:
    return lambda dy, dx: function[x + dx, y + dy]


def grey_of(source: hl.ImageParam) -> hl.Func:
    return stage(0.299 * source[x, y, 0] + 0.587 * source[x, y, 1] + 0.114 * source[x, y, 2])


def gauss(at: Callable[[int], hl.Expr]) -> hl.Expr:
    return 0.266 * at(3) + 0.213 * (at(2) + at(4)) + 0.109 * (at(1) + at(5)) + 0.036 * (at(0) + at(6))


def sobel_x(at: Window) -> hl.Expr:
    return (at(0, 2) - at(0, 0) + 2 * (at(1, 2) - at(1, 0)) + at(2, 2) - at(2, 0)) * (1 / 12)


def sum_of_products(first: Window, second: Window) -> hl.Expr:
    products = [first(dy, dx) * second(dy, dx) for dy in range(3) for dx in range(3)]
    return sum(products[1:], products[0])


def blur(source: hl.ImageParam) -> Stages:
    across = stage((source[x, y] + source[x + 1, y] + source[x + 2, y]) / 3)
    return Stages([across], stage((across[x, y] + across[x, y + 1] + across[x, y + 2]) / 3))


def unsharp(source: hl.ImageParam) -> Stages:
    grey = grey_of(source)
    down = stage(gauss(lambda dy: grey[x, y + dy]))
    ratio = stage((2 * grey[x + 3, y + 3] - gauss(lambda dx: down[x + dx, y])) / grey[x + 3, y + 3])
    out = hl.Func()
    out[x, y, colour] = ratio[x, y] * source[x + 3, y + 3, colour]
    return Stages([grey, down, ratio], out)


def harris(source: hl.ImageParam) -> Stages:
    grey = grey_of(source)
    slope_x = stage(sobel_x(window(grey)))
    slope_y = stage(sobel_x(lambda dy, dx: window(grey)(dx, dy)))
    xx = sum_of_products(window(slope_x), window(slope_x))
    yy = sum_of_products(window(slope_y), window(slope_y))
    xy = sum_of_products(window(slope_x), window(slope_y))
    return Stages([grey, slope_x, slope_y], stage(xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)))


def schedule_by_hand(kernel: str, stages: Stages) -> None:
    """Strips of 32 rows, with each stage sliding down them a row at a time."""
    strip, row = hl.Var("strip"), hl.Var("row")
    lanes = 32 if kernel == "blur" else hl.get_host_target().natural_vector_size(hl.Float(32))
    stages.out.split(y, strip, row, 32).parallel(strip).vectorize(x, lanes)
    if kernel == "unsharp":
        stages.out.reorder(x, colour, row, strip)
    for function in stages.inner:
        function.store_at(stages.out, strip).compute_at(stages.out, row).vectorize(x, lanes)
    if kernel == "harris":
        stages.inner[1].compute_with(stages.inner[2], x)


def bounds(array: Array) -> list[hl.Range]:
    return [hl.Range(0, size) for size in reversed(array.shape)]


def make_form(problem: Problem, name: str, image: Array) -> Form:
    result = aligned((3, problem.i, problem.j) if problem.kernel == "unsharp" else (problem.i, problem.j), image.dtype)
    buffers = hl.Buffer(image), hl.Buffer(result)
    source = hl.ImageParam(buffers[0].type(), image.ndim, "source")
    stages = {"blur": blur, "unsharp": unsharp, "harris": harris}[problem.kernel](source)
    pipeline = hl.Pipeline(stages.out)
    target = hl.get_host_target()
    if name == "by hand":
        schedule_by_hand(problem.kernel, stages)
    else:
        hl.load_plugin(str(next(Path(hl.__file__).parent.rglob(f"libautoschedule_{name.lower()}.so"))))
        source.set_estimates(bounds(image))
        stages.out.set_estimates(bounds(result))
        pipeline.apply_autoscheduler(target, hl.AutoschedulerParams(name, {"parallelism": str(problem.threads)}))
    return Form(name, partial(pipeline.compile_to_callable([source], target), *buffers), result)


def forms(problem: Problem) -> Iterator[Form]:
    os.environ["HL_NUM_THREADS"] = str(problem.threads)
    if problem.kernel == "blur":
        image = problem.input(0, (problem.n, problem.k), np.uint16)
    else:
        image = problem.input(0, (3, problem.n, problem.k))
    for name in ("by hand", "Adams2019", "Mullapudi2016"):
        yield make_form(problem, name, image)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The floating-point value")  # constants are meant to round to float
    serve(importlib.metadata.version("halide"), forms)
