"""What each layer of a deep network does to a task: the noise left, and the dimensions needed."""

from ._library import version as _version
from .analysis import Analysis, analyze
from .errors import (
    ArgumentError,
    DataError,
    Error,
    FileError,
    FormatError,
    NumericError,
    OutOfMemoryError,
)
from .pytorch import capture, embed
from .result import Result

__version__: str = _version().decode()

__all__ = [
    "Analysis",
    "ArgumentError",
    "DataError",
    "Error",
    "FileError",
    "FormatError",
    "NumericError",
    "OutOfMemoryError",
    "Result",
    "analyze",
    "capture",
    "embed",
]
