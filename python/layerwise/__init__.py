"""What each layer of a deep network does to a task: the noise left, and the dimensions needed.

The public names are those of `__all__`, here and in `layerwise.molecules`.
"""

from . import molecules
from ._analysis import Analysis, Layer, analyze
from ._comparison import Comparison, compare
from ._errors import (
    ArgumentError,
    DataError,
    Error,
    FileError,
    FormatError,
    NotFittedError,
    NumericError,
    OutOfMemoryError,
)
from ._estimators.boltzmann import (
    DBM,
    RBM,
    BernoulliRBM,
    DBMClassifier,
    RBMClassifier,
    StackedRBM,
    StackedRBMClassifier,
)
from ._estimators.learners import (
    ICA,
    MCRBM,
    PCA,
    SSRBM,
    Autoencoder,
    GaussianRBM,
    KernelPCA,
    MarkovRandomField,
    MPoT,
    SparseCoding,
)
from ._estimators.model import Model
from ._estimators.networks import (
    CNNClassifier,
    CNNRegressor,
    MLPClassifier,
    MLPRegressor,
    RNNClassifier,
    RNNRegressor,
)
from ._estimators.ridge import KernelRidge, KernelRidgeClassifier
from ._files import load
from ._library import version as _version
from ._monitor import Monitor
from ._probe import Probe, probe
from ._pytorch import capture, embed
from ._reliability import LayerEstimates, Reliability, reliability
from ._result import Result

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
    "KernelRidge",
    "KernelRidgeClassifier",
    "Layer",
    "LayerEstimates",
    "MCRBM",
    "MLPClassifier",
    "MLPRegressor",
    "MPoT",
    "MarkovRandomField",
    "Model",
    "Monitor",
    "NotFittedError",
    "NumericError",
    "OutOfMemoryError",
    "PCA",
    "Probe",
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
    "probe",
    "reliability",
]

# Pickles and tracebacks then name no private module, so the modules are free to change.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
