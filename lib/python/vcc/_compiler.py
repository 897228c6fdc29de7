"""Runs the `vcc` program."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ._context import Device, context_for
from ._library import Namespace, load
from ._native import Error

_NO_COMPILER = """there is no `vcc` program in PATH, and this package only runs what that has compiled. In a checkout of \
vcc, run scripts/try.sh and then `cmake --install build --prefix ~/.local`; docs/installing.md has other ways. Or run \
`vcc build` on another machine, and give its folder to vcc.load."""


def _options(device: Device, fast_math: bool, check: bool, flags: Sequence[str]) -> list[str]:
    if isinstance(flags, str):
        raise Error(f"flags is a list of words, such as {flags.split()}")
    kind = context_for(device).device.partition(":")[0]
    target = kind if kind in ("cuda", "opencl", "hexagon") else "native"
    return ["--target", target, *["--fast-math"] * fast_math, *["--check"] * check, "--", *flags]


@contextmanager
def _cache_folder(*key: str) -> Iterator[Path]:
    """A folder for this key, which no other process is using meanwhile."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vcc"
    cache = Path(os.environ.get("VCC_CACHE_DIR") or home)
    folder = cache / "python" / hashlib.sha256(ascii(key).encode()).hexdigest()[:24]
    try:
        for private in (cache, folder.parent, folder):
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise Error(f"cannot write the cache: {error}; set VCC_CACHE_DIR to a folder of your own") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def _run_compiler(source: Path, output: Path, options: list[str]) -> None:
    program = shutil.which("vcc")
    if program is None:
        raise Error(_NO_COMPILER)
    command = [program, "build", "--quiet", str(source.absolute()), "-o", str(output.absolute()), *options]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False)
    if run.returncode != 0:
        raise Error(run.stdout.rstrip() or f"{program} ended with status {run.returncode}")
    sys.stderr.write(run.stdout)
    if not any(output.rglob("*.bin")):
        raise Error(f"{source} has no kernel: mark a function [[device]], and instantiate it if it is a template")


def build(
    path: str | os.PathLike[str],
    device: Device = None,
    *,
    fast_math: bool = False,
    check: bool = False,
    flags: Sequence[str] = (),
) -> Namespace:
    """Compiles the kernels of a source file or folder, as far as they have changed, and loads them.

    `flags` go to the C++ front end.
    """
    options = _options(device, fast_math, check, flags)
    with _cache_folder(str(Path(path).resolve()), *options) as folder:
        _run_compiler(Path(path), folder / "vcc-out", options)
        return load(folder / "vcc-out", device)


def _compiler_stamp() -> str | None:
    program = shutil.which("vcc")
    return program and f"{os.stat(program).st_size} {os.stat(program).st_mtime_ns}"


def compile(
    source: str, device: Device = None, *, fast_math: bool = False, check: bool = False, flags: Sequence[str] = ()
) -> Namespace:
    """As build, for the text of one file, which need not include <vcc/vcc.hpp>.

    A text that has been compiled before is loaded from the cache, without running the compiler.
    """
    options = ["--no-compile-commands", *_options(device, fast_math, check, flags), "-include", "vcc/vcc.hpp"]
    # A flag may hold a relative path.
    with _cache_folder(source, os.getcwd() if flags else "", *options) as folder:
        file, output, stamp = folder / "source.cpp", folder / "vcc-out", folder / "compiler"
        if stamp.exists() and _compiler_stamp() in (None, stamp.read_text()):
            # A header that it includes may have changed.
            with suppress(Error):
                return load(output, device)
        stamp.unlink(missing_ok=True)
        file.write_text(source, encoding="utf-8")
        _run_compiler(file, output, options)
        stamp.write_text(_compiler_stamp() or "")
        return load(output, device)
