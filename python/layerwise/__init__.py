"""What each layer of a deep network does to a task: the noise left, and the dimensions needed."""

from . import molecules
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
from .learners import (
    ICA,
    MCRBM,
    PCA,
    SSRBM,
    Autoencoder,
    GaussianRBM,
    KernelPCA,
    MPoT,
    SparseCoding,
)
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
    "Autoencoder",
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
    "GaussianRBM",
    "ICA",
    "KernelPCA",
    "Layer",
    "MCRBM",
    "MLPClassifier",
    "MLPRegressor",
    "MPoT",
    "Model",
    "Monitor",
    "NotFittedError",
    "NumericError",
    "OutOfMemoryError",
    "PCA",
    "RBM",
    "RBMClassifier",
    "RNNClassifier",
    "RNNRegressor",
    "Reliability",
    "Result",
    "SSRBM",
    "SparseCoding",
    "StackedRBM",
    "StackedRBMClassifier",
    "analyze",
    "capture",
    "compare",
    "embed",
    "load",
    "molecules",
    "reliability",
]
