"""What each layer of a deep network does to a task: the noise left, and the dimensions needed."""

from ._library import version as _version
from .analysis import Analysis, Layer, analyze
from .comparison import Comparison, compare
from .errors import (
    ArgumentError,
    DataError,
    Error,
    FileError,
    FormatError,
    NumericError,
    OutOfMemoryError,
)
from .files import load
from .monitor import Monitor
from .pytorch import capture, embed
from .result import Result

__version__: str = _version().decode()

__all__ = [
    "Analysis",
    "ArgumentError",
    "Comparison",
    "DataError",
    "Error",
    "FileError",
    "FormatError",
    "Layer",
    "Monitor",
    "NumericError",
    "OutOfMemoryError",
    "Result",
    "analyze",
    "capture",
    "compare",
    "embed",
    "load",
]
