"""Calls C++ kernels that vcc has compiled, on NumPy arrays.

kernels = vcc.load("vcc-out")  # or vcc.build("src"), or vcc.compile(source_text)
kernels.demo.axpy(2.0, x, y)
"""

from ._compiler import build, compile
from ._context import Context, dry_run, real_run, sync
from ._dtypes import bfloat16
from ._kernel import Kernel
from ._library import Namespace, load
from ._native import Error, Future
from ._tensor import Tensor, empty, tensor

__all__ = [
    "Context",
    "Error",
    "Future",
    "Kernel",
    "Namespace",
    "Tensor",
    "bfloat16",
    "build",
    "compile",
    "dry_run",
    "empty",
    "load",
    "real_run",
    "sync",
    "tensor",
]
