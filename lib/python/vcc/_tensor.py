"""Cells that stay on a device between calls."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._context import Context, Device, context_for
from ._dtypes import DType, element_of
from ._native import Error

Shape = SupportsIndex | Iterable[SupportsIndex]


def sizes_of(shape: Shape) -> list[int]:
    return [operator.index(size) for size in (shape if isinstance(shape, Iterable) else [shape])]


class Tensor:
    """An array on a device. vcc.tensor, vcc.empty and Kernel.empty make one."""

    def __init__(self, context: Context, handle: _native.Tensor, dtype: DType) -> None:
        self._handle = handle
        self.context = context
        self.dtype = dtype
        self.shape = tuple(handle.sizes)

    def numpy(self) -> NDArray[Any]:
        """A copy, once the work so far is done."""
        array = np.empty(self.shape, self.dtype)
        self._handle.read(self.context._handle, array)
        return array

    def copy_from(self, array: object) -> "Tensor":
        """Takes the cells of an array of the same shape and type, and gives this tensor."""
        given = getattr(array, "dtype", None)
        if isinstance(given, np.dtype) and given != self.dtype:
            raise Error(f"the tensor holds {self.dtype}, but the array holds {given}")
        self._handle.write(self.context._handle, array)
        return self

    def _as_array(self) -> NDArray[Any]:
        """With no copy, if the host can reach the cells."""
        memory = self._handle.memory()
        return self.numpy() if memory is None else np.ndarray(self.shape, self.dtype, memory)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a vcc.Tensor comes to the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        raise Error("a tensor cannot leave its process; send its numpy()")

    def __repr__(self) -> str:
        return f"<vcc.Tensor {self.shape} of {self.dtype} on {self.context.device}>"


def empty(shape: Shape, dtype: DTypeLike, device: Device = None) -> Tensor:
    """A tensor that has no values yet."""
    context, cell = context_for(device), np.dtype(dtype)
    return Tensor(context, context._handle.allocate(element_of(cell), cell.itemsize, sizes_of(shape)), cell)


def tensor(array: Any, device: Device = None) -> Tensor:
    """A copy of an array, on a device."""
    if not isinstance(array, np.ndarray):
        array = np.from_dlpack(array) if hasattr(array, "__dlpack__") else np.asarray(array)
    if any(stride < 0 or stride % array.itemsize for stride in array.strides) or not array.flags.aligned:
        array = array.copy()
    return empty(array.shape, array.dtype, device).copy_from(array)
