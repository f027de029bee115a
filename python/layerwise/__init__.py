"""What each layer of a deep network does to a task: the noise left, and the dimensions needed."""

from ._library import version as _version
from .analysis import Analysis, Layer, analyze
from .boltzmann import (
    DBM,
    RBM,
    BernoulliRBM,
    DBMClassifier,
    RBMClassifier,
    StackedRBM,
    StackedRBMClassifier,
)
from .comparison import Comparison, compare
from .error_bars import Reliability, reliability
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
from .models import Model, NotFittedError
from .monitor import Monitor
from .networks import (
    CNNClassifier,
    CNNRegressor,
    MLPClassifier,
    MLPRegressor,
    RNNClassifier,
    RNNRegressor,
)
from .pytorch import capture, embed
from .result import Result

__version__: str = _version().decode()

__all__ = [
    "Analysis",
    "ArgumentError",
    "BernoulliRBM",
    "CNNClassifier",
    "CNNRegressor",
    "Comparison",
    "DBM",
    "DBMClassifier",
    "DataError",
    "Error",
    "FileError",
    "FormatError",
    "Layer",
    "MLPClassifier",
    "MLPRegressor",
    "Model",
    "Monitor",
    "NotFittedError",
    "NumericError",
    "OutOfMemoryError",
    "RBM",
    "RBMClassifier",
    "RNNClassifier",
    "RNNRegressor",
    "Reliability",
    "Result",
    "StackedRBM",
    "StackedRBMClassifier",
    "analyze",
    "capture",
    "compare",
    "embed",
    "load",
    "reliability",
]
