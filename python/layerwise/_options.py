"""Keywords as lw_options, which also carry progress and Ctrl-C to a running job."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from . import _worker
from ._arrays import Array, is_tensor
from ._library import HANDLE, INT, TEXT, Function, Handle, declare, decode, encode
from ._progress import Progress, reporting

_PROGRESS = ctypes.CFUNCTYPE(INT, HANDLE, TEXT, ctypes.c_double)

_create = declare("lw_options_create", HANDLE)
_free = declare("lw_options_free", None, HANDLE)
_set = Function("lw_options_set", HANDLE, TEXT, TEXT)
_set_array = Function("lw_options_set_array", HANDLE, TEXT, HANDLE)
_set_progress = declare("lw_options_set_progress", None, HANDLE, _PROGRESS, HANDLE)


def _spell(value: Any) -> str:
    """The value as one would type it on the command line."""
    if isinstance(value, (np.ndarray, np.generic)) or is_tensor(value):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (list, tuple, range)):
        return ",".join(map(_spell, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


class Options(Handle):
    """An lw_options. None leaves an option at its default, and those in `arrays` are arrays.

    The keywords `progress` and `quiet` are taken here, and not passed on. A name that Python
    reserves is written with a closing underscore, as `lambda_`.
    """

    def __init__(self, keywords: Mapping[str, Any], arrays: Collection[str] = ("groups",)) -> None:
        super().__init__(_create(), _free)
        given = {name.rstrip("_"): value for name, value in keywords.items() if value is not None}
        quiet = given.pop("quiet", False)
        self._progress: Progress = given.pop("progress", False if quiet else None)
        self._keep: list[Handle] = []
        for name, value in given.items():
            if name in arrays or isinstance(value, Handle):
                self._keep.append(value if isinstance(value, Handle) else Array(value))
                _set_array(self._as_parameter_, encode(name), self._keep[-1])
            else:
                _set(self._as_parameter_, encode(name), encode(_spell(value)))

    def run(self, call: Callable[[], int]) -> int:
        def job(tell: Callable[[str, float], bool]) -> int:
            callback = _PROGRESS(lambda _, stage, share: tell(decode(stage), share))
            _set_progress(self, callback, None)
            try:
                return call()
            finally:
                _set_progress(self, _PROGRESS(), None)

        with reporting(self._progress) as report:
            return _worker.run(job, report)
