"""Rows that arrive in batches: in memory while they fit, and then in unnamed files."""

from __future__ import annotations

import io
import os
import re
import tempfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, DataError, FileError
from .._library import INT64, declare

_memory_left = declare("lw_memory_left", INT64)


def default_memory() -> int:
    """A quarter of what the machine, the container or the batch job has left."""
    return int(_memory_left()) // 4


def _bytes_of(size: float | str) -> float:
    """As --memory: "500M" or "1.5 GiB"; a bare number is gigabytes, unless it can only be bytes."""
    parts = re.fullmatch(r"(\d*\.?\d+(?:e[+-]?\d+)?) *(?:([kmgt])(i?))?(b?)", str(size).lower())
    if not parts:
        raise ArgumentError(f"`memory` takes a size such as '500M' or '8G', not {size!r}")
    number = float(parts[1])
    if parts[2]:
        return float(number * (1024 if parts[3] else 1000) ** ("kmgt".index(parts[2]) + 1))
    return number if parts[4] or number >= 1e6 else number * 1e9


class _Table:
    def __init__(self, first: NDArray[Any]) -> None:
        self.width, self.dtype = first.shape[1], first.dtype
        self.bytes: IO[bytes] = io.BytesIO()

    def array(self) -> NDArray[Any]:
        if isinstance(self.bytes, io.BytesIO):
            return np.frombuffer(self.bytes.getbuffer(), self.dtype).reshape(-1, self.width)
        with self.bytes:
            return np.memmap(self.bytes, self.dtype, "r+").reshape(-1, self.width)


class Store:
    """Tables by name, of which at most `memory` is held in memory."""

    def __init__(self, memory: float | str | None, folder: str | os.PathLike[str] | None) -> None:
        self._memory = default_memory() if memory is None else _bytes_of(memory)
        self._folder = None if folder is None else os.path.expanduser(folder)
        self._tables: dict[str, _Table] = {}

    def append(self, name: str, rows: NDArray[Any]) -> None:
        table = self._tables.setdefault(name, _Table(rows))
        if rows.shape[1] != table.width:
            raise DataError(
                f"layer {name!r} has {table.width} features in one batch and {rows.shape[1]} in "
                "another; pool it, or give all batches one length"
            )
        try:
            table.bytes.write(np.ascontiguousarray(rows, table.dtype).data)
            table.bytes.flush()
        except OSError as error:
            raise self._disk_error(error) from error

    def spill(self) -> None:
        """Moves the largest tables to disk until the rest fit."""
        held = [table for table in self._tables.values() if isinstance(table.bytes, io.BytesIO)]
        held.sort(key=lambda table: table.bytes.tell())
        while held and sum(table.bytes.tell() for table in held) > self._memory:
            table = held.pop()
            try:
                if self._folder:
                    os.makedirs(self._folder, exist_ok=True)
                file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                file.write(table.array().data)
                file.flush()
            except OSError as error:
                raise self._disk_error(error) from error
            table.bytes = file

    def _disk_error(self, error: OSError) -> FileError:
        return FileError(
            f"cannot keep the activations in {self._folder or tempfile.gettempdir()}: "
            f"{error.strerror}; choose another `folder`, or lower `samples`"
        )

    def drop(self, name: str) -> None:
        if name in self._tables:
            self._tables.pop(name).bytes.close()

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: table.array() for name, table in self._tables.items()}
