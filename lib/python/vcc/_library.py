"""Kernels by their namespaces."""

import difflib
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from ._artifacts import Artifacts, Overload
from ._context import Device
from ._kernel import Kernel
from ._native import Error


class MissingKernelError(Error, AttributeError):
    pass


def _path_of(name: str) -> tuple[str, ...]:
    """As an artifact's: demo::Grid<int>::step<4> is demo.Grid.step, and f is main.f."""
    name = name.replace("(anonymous namespace)", "anon")
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    parts = tuple(name.split("::"))
    return parts if len(parts) > 1 else ("main", *parts)


class Namespace:
    """Its attributes are the kernels of a C++ namespace or class, and the namespaces inside it."""

    def __init__(self, artifacts: Artifacts, scope: tuple[str, ...], overloads: list[Overload]) -> None:
        self.__artifacts = artifacts
        self.__scope = scope
        self.__names = sorted({".".join(_path_of(each.name)) for each in overloads})
        members = defaultdict(list)
        for each in overloads:
            members[_path_of(each.name)[len(scope)]].append(each)
        for name, own in members.items():
            inside = [each for each in own if len(_path_of(each.name)) > len(scope) + 1]
            setattr(
                self, name, Namespace(artifacts, (*scope, name), inside) if inside else Kernel(artifacts, name, own)
            )

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Namespace")):
            raise AttributeError(name)
        wanted = ".".join([*self.__scope, name])
        near = [each for each in self.__names if each.endswith(f".{name}")]
        near = near or difflib.get_close_matches(wanted, self.__names, cutoff=0)
        raise MissingKernelError(f"{self.__artifacts.path} has no kernel {wanted}; the nearest: {', '.join(near)}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _namespace_in, (self.__artifacts, self.__scope)

    def __fspath__(self) -> str:
        """The artifacts' path, as for `vcc warmup`."""
        return os.fspath(self.__artifacts.path)

    def __repr__(self) -> str:
        return f"<vcc.Namespace of {', '.join(self.__names)}>"


def _namespace_in(artifacts: Artifacts, scope: tuple[str, ...]) -> Namespace:
    inside = [each for each in artifacts.overloads() if _path_of(each.name)[: len(scope)] == scope]
    return Namespace(artifacts, scope, inside)


def load(path: str | os.PathLike[str], device: Device = None) -> Namespace:
    """The kernels of an artifact, or of a folder that `vcc build` wrote. This needs no compiler."""
    return _namespace_in(Artifacts.open(Path(path), device), ())
