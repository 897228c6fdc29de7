"""Devices, and the modes in which launches run."""

import atexit
import os
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from . import _native

_open_contexts: "weakref.WeakSet[Context]" = weakref.WeakSet()
_shared_contexts: "dict[str, Context]" = {}


class Context:
    """One device, and a queue that runs its work in order. It reads the VCC_ variables when it is made."""

    def __init__(self, device: str | None = None) -> None:
        self._handle = _native.Context.open(device or "")
        _open_contexts.add(self)

    @property
    def device(self) -> str:
        return self._handle.device

    def sync(self) -> None:
        """Waits for the work so far, and raises the error of a launch whose future was dropped."""
        self._handle.sync()

    def __repr__(self) -> str:
        return f"vcc.Context({self.device!r})"


Device = Context | str | None


def context_for(device: Device) -> Context:
    """All who name one device share one context, so that their tensors mix."""
    if isinstance(device, Context):
        return device
    name = device or os.environ.get("VCC_DEVICE", "")
    if name not in _shared_contexts:
        opened = Context(name)
        _shared_contexts[name] = _shared_contexts.setdefault(opened.device, opened)
    return _shared_contexts[name]


def sync(device: Device = None) -> None:
    """Context.sync, for the context that this device's name stands for."""
    context_for(device).sync()


@contextmanager
def _guarded(is_dry: bool) -> Iterator[None]:
    guard = _native.Guard.dry_run() if is_dry else _native.Guard.real_run()
    try:
        yield
    finally:
        guard.end()


def dry_run() -> AbstractContextManager[None]:
    """Within it, the launches of every thread load, tune and cache, and do not execute."""
    return _guarded(is_dry=True)


def real_run() -> AbstractContextManager[None]:
    """Within it, this thread's launches execute, though a dry run is under way."""
    return _guarded(is_dry=False)


@atexit.register
def _finish_work() -> None:
    try:
        if not _native.has_interrupted_work():
            for context in list(_open_contexts):
                context.sync()
    finally:
        _native.prepare_for_exit()
