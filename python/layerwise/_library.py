"""Loading liblayerwise and calling it. ctypes releases the GIL for the length of each call.

A module declares the C functions that it needs, and passes them handles:

    _fit = Function("lw_thing_fit", HANDLE, HANDLE, OUT)  # the lw_error goes without saying
    pointer = _fit.create(Array(inputs), Options(keywords))
"""

from __future__ import annotations

import ctypes
import keyword
import os
import re
import sys
import weakref
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

from . import _errors

HANDLE = ctypes.c_void_p
OUT = ctypes.POINTER(ctypes.c_void_p)
TEXT = ctypes.c_char_p
INT = ctypes.c_int
INT64 = ctypes.c_int64

PACKAGE = Path(__file__).resolve().parent

_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    1: _errors.ArgumentError,
    2: _errors.OutOfMemoryError,
    3: _errors.FormatError,
    4: _errors.FileError,
    5: _errors.DataError,
    6: _errors.NumericError,
}


def _load(path: Path) -> ctypes.CDLL:
    """GNU OpenMP learns as it loads how long idle threads spin; cli/waiting.c has the reasons."""
    if "OMP_WAIT_POLICY" in os.environ or "GOMP_SPINCOUNT" in os.environ:
        return ctypes.CDLL(str(path))
    os.putenv("GOMP_SPINCOUNT", "1000")
    try:
        return ctypes.CDLL(str(path))
    finally:
        os.unsetenv("GOMP_SPINCOUNT")


@cache
def library() -> ctypes.CDLL:
    """The copy that was installed with the package or, in a checkout, the one that `make` built."""
    build = PACKAGE.parent.parent / os.environ.get("BUILD", "build")
    name = "liblayerwise.dylib" if sys.platform == "darwin" else "liblayerwise.so"
    for path in (PACKAGE / "lib" / name, build / name):
        if path.exists():
            return _load(path)
    raise ImportError(f"{name} is in neither {PACKAGE / 'lib'} nor {build}; run make")


def declare(name: str, returns: Any, *takes: Any) -> Callable[..., Any]:
    """A C function that cannot fail. It is looked up when it is first called."""

    @cache
    def bound() -> Any:
        return ctypes.CFUNCTYPE(returns, *takes)((name, library()))

    return lambda *arguments: bound()(*arguments)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise _errors.ArgumentError(f"{text!r} holds a null character")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def encode_path(path: str | os.PathLike[str]) -> bytes:
    return encode(os.path.expanduser(path))


def _keyword(flag: str) -> str:
    return flag.replace("-", "_") + "_" * keyword.iskeyword(flag)


class _Failure(ctypes.Structure):
    _fields_ = (
        ("status", INT),
        ("line", INT64),
        ("file", ctypes.c_char * 512),
        ("cause", ctypes.c_char * 768),
    )

    def exception(self, status: int) -> _errors.Error:
        file = self.file.decode(errors="replace")
        place = f"{file}:{self.line}: " if self.line else f"{file}: " if file else ""
        # The library names flags, which are keywords here: --drop-missing is `drop_missing`.
        cause = re.sub(
            r"(?<![^\s(])--([a-z][a-z0-9-]*)",
            lambda flag: f"`{_keyword(flag[1])}`",
            self.cause.decode(errors="replace"),
        )
        error = _EXCEPTIONS.get(status, _errors.Error)(place + cause)
        error.file, error.line = file or None, self.line or None
        return error


class Handle:
    """Owns a C object, which `free` releases once nothing refers to the handle."""

    def __init__(self, pointer: int | None, free: Callable[[int], None]) -> None:
        if not pointer:
            raise _errors.OutOfMemoryError("out of memory")
        self._as_parameter_ = HANDLE(pointer)
        # At exit another thread may still be computing with the object.
        weakref.finalize(self, free, pointer).atexit = False

    def run(self, call: Callable[[], int]) -> int:
        """Goes around each `Function` that is passed the handle."""
        return call()

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object of the C library cannot be pickled or copied")


class Function:
    """A C function that returns lw_status and takes an lw_error last. It raises on failure."""

    def __init__(self, name: str, *takes: Any) -> None:
        self._call = declare(name, INT, *takes, ctypes.POINTER(_Failure))

    def __call__(self, *arguments: Any) -> None:
        failure = _Failure()
        call = partial(self._call, *arguments, failure)
        for argument in arguments:
            if isinstance(argument, Handle):
                call = partial(argument.run, call)
        if status := call():
            raise failure.exception(status)

    def create(self, *arguments: Any) -> int:
        """Calls a function whose last argument is `OUT`, and returns the pointer written there."""
        made = HANDLE()
        self(*arguments, made)
        return made.value or 0


version = declare("lw_version", TEXT)
_free_text = declare("lw_text_free", None, HANDLE)


def take_text(pointer: int) -> str:
    """A string that the caller must release with lw_text_free, which this does."""
    try:
        return decode(ctypes.string_at(pointer))
    finally:
        _free_text(pointer)
