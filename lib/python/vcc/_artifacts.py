"""Loaded artifacts, and what they say of their kernels."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._context import Context, Device, context_for
from ._dtypes import DType, dtype_of, number_type
from ._tensor import Tensor


@dataclass(frozen=True)
class Artifacts:
    path: Path
    context: Context
    library: _native.Library

    @staticmethod
    def open(path: Path, device: Device) -> "Artifacts":
        context = context_for(device)
        if "\0" in str(path):
            raise _native.Error(f"the path {str(path)!r} holds a NUL")
        return Artifacts(path.absolute(), context, context._handle.load(os.fsencode(path)))

    def overloads(self) -> "list[Overload]":
        return [Overload(self, index) for index in range(len(self.library))]

    def __reduce__(self) -> tuple[Any, ...]:
        return Artifacts.open, (self.path, self.context.device)


@dataclass(frozen=True)
class Record:
    name: str
    parameter: int | None  # None in the result
    dtype: DType
    is_struct: bool


class Overload:
    """What an artifact says of one kernel."""

    def __init__(self, artifacts: Artifacts, index: int) -> None:
        self.context = artifacts.context
        self.index = index
        self.name, self.declaration, self.parameters, records = artifacts.library.describe(index)
        self.records = [
            Record(each["name"], each["parameter"], dtype_of(each["layout"]), not isinstance(each["layout"], str))
            for each in json.loads(records)
        ]

    def structs_of(self, parameter: int | None) -> Iterator[DType]:
        return (each.dtype for each in self.records if each.is_struct and each.parameter == parameter)

    def wrap(self, handle: _native.Tensor, structs: Iterator[DType]) -> Tensor:
        number = number_type(handle.element)
        return Tensor(self.context, handle, next(structs) if number is None else number)

    def finish(self, result: Any, stays_on_device: bool) -> Any:
        """Gives the structs and tensors of a result their types."""
        structs = self.structs_of(None)

        def convert(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(convert, value))
            if isinstance(value, bytes):
                return np.frombuffer(bytearray(value), next(structs))[0]
            if isinstance(value, _native.Tensor):
                tensor = self.wrap(value, structs)
                return tensor if stays_on_device else tensor._as_array()
            return value

        return convert(result)
