"""The library's failures. Each is also the built-in exception that one would expect."""

from __future__ import annotations


class Error(Exception):
    """Any failure. `file` and `line` locate the data that is to blame, where a file is."""

    file: str | None = None
    line: int | None = None


class ArgumentError(Error, ValueError):
    """An unknown option, or a value that it cannot take."""


class DataError(Error, ValueError):
    """Data that does not suit the job."""


class FormatError(Error, ValueError):
    """A file that is damaged, or of a kind that is not read."""


class FileError(Error, OSError):
    """The system refused to read or write."""


class OutOfMemoryError(Error, MemoryError):
    """The job does not fit in memory."""


class NumericError(Error, ArithmeticError):
    """A computation diverged or did not converge."""


class NotFittedError(ArgumentError, AttributeError):
    """The estimator was used before `fit`."""
