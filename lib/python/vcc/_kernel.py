"""The kernels of one name, as something to call."""

from typing import Any

from . import _native
from ._artifacts import Artifacts, Overload
from ._dtypes import DType
from ._native import Error
from ._tensor import Shape, Tensor, sizes_of

_CALLING = """Arguments are positional, or have the parameters' names. Arrays are used in place, and a call waits for its
result; launch() does not. A tensor in the result is an array, unless an argument was on the device."""


class Kernel(_native.Overloads):
    """A C++ function, with its overloads and instantiations."""

    #: The dtype of each struct and enum in its signature, by its name in C++.
    types: dict[str, DType]

    def __init__(self, artifacts: Artifacts, name: str, overloads: list[Overload]) -> None:
        super().__init__(artifacts.context._handle, artifacts.library)
        self._artifacts = artifacts
        self._overloads = overloads
        self.__name__ = name
        self.types = {record.name: record.dtype for overload in overloads for record in overload.records}
        lines = [overload.declaration for overload in overloads]
        lines += [f"  {name} is {dtype}" for name, dtype in self.types.items()]
        self.__doc__ = "\n".join([*lines, "", _CALLING])
        for overload in overloads:
            taken = [
                (each.parameter, each.name, each.dtype)
                for each in overload.records
                if each.is_struct and each.parameter is not None
            ]
            self._add(overload.index, taken, overload.finish)

    @property
    def overloads(self) -> "dict[str, Kernel]":
        """Each one by itself, by its declaration."""
        return {each.declaration: Kernel(self._artifacts, self.__name__, [each]) for each in self._overloads}

    def __getitem__(self, arguments: str) -> "Kernel":
        """The instantiation with these template arguments, such as kernel["float, 4"]."""
        ending = f"{self.__name__}<{arguments}>".replace(" ", "")
        found = [each for each in self._overloads if each.name.replace(" ", "").endswith(ending)]
        if not found:
            names = ", ".join(each.name for each in self._overloads)
            raise Error(f"there is no {self.__name__}<{arguments}>, only {names}")
        return Kernel(self._artifacts, self.__name__, found)

    def empty(self, parameter: str, shape: Shape) -> Tensor:
        """A tensor with the type and the layout of this parameter, which may be tiled. It has no values yet."""
        if len(self._overloads) > 1:
            raise Error(f"{self.__name__} has several overloads; pick one from its `overloads`")
        (overload,) = self._overloads
        names = [name for name, _ in overload.parameters]
        if parameter not in names:
            raise Error(f"there is no parameter '{parameter}' in {overload.declaration}")
        place = names.index(parameter)
        handle = self._artifacts.library.allocate_for(overload.index, place, sizes_of(shape))
        return overload.wrap(handle, overload.structs_of(place))

    def __copy__(self) -> "Kernel":
        return self

    def __deepcopy__(self, memo: object) -> "Kernel":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_kernel, (self._artifacts, self.__name__, [each.declaration for each in self._overloads])

    def __repr__(self) -> str:
        return f"<vcc.Kernel {'; '.join(each.declaration for each in self._overloads)}>"


def _find_kernel(artifacts: Artifacts, name: str, declarations: list[str]) -> Kernel:
    found = [each for each in artifacts.overloads() if each.declaration in declarations]
    if not found:
        raise Error(f"{artifacts.path} no longer holds {declarations[0]}")
    return Kernel(artifacts, name, found)
