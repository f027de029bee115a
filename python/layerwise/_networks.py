"""Backpropagation networks. Keywords are the flags of `layerwise train mlp|cnn|rnn`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._models import Classifier, Regressor, Transformer


class _Network(Transformer):
    _feature_layer = -2  # the last is the output

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        activation: str | None = None,
        epochs: float | None = None,
        batch: int | None = None,
        rate: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.epochs = epochs
        self.batch = batch
        self.rate = rate
        self.seed = seed
        super().__init__(**options)


class MLPClassifier(Classifier, _Network):
    """A multilayer perceptron for classes. `init` takes a fitted model, or its file."""

    _kind = "mlp"


class MLPRegressor(Regressor, _Network):
    """A multilayer perceptron for numeric targets, which need no scaling."""

    _kind = "mlp"


class CNNClassifier(Classifier, _Network):
    """A convolutional network for classes of images, with the channels first or last."""

    _kind = "cnn"


class CNNRegressor(Regressor, _Network):
    """A convolutional network for numeric targets."""

    _kind = "cnn"


class RNNClassifier(Classifier, _Network):
    """A recurrent network for classes of sequences, shaped (samples, time, features)."""

    _kind = "rnn"


class RNNRegressor(Regressor, _Network):
    """A recurrent network for numeric targets."""

    _kind = "rnn"
