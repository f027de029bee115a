"""Backpropagation networks: `layerwise train mlp|cnn|rnn`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .model import Classifier, Regressor, Transformer


class _Network(Transformer):
    _feature_layer = -2  # the last is the output


class _MLP(_Network):
    _kind = "mlp"

    def __init__(
        self,
        hidden: int | Sequence[int] = 100,
        *,
        activation: str = "relu",
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float = 0.002,
        optimizer: str = "adam",
        weight_decay: float = 0.0,
        dropout: float = 0.0,
        init: Any = None,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """On a small table, cross-validation chooses the weight decay and the rate, unless one of
        them, `dropout` or the length of the run is given.

        Args:
            hidden: Units in each hidden layer, or 0 for none.
            activation: "relu", "sigmoid", "tanh", "softsign", "wide-tanh" or "linear".
            epochs: Passes over the data. By default 20, and at least 2000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate; with "sgd" it is 0.05 unless given.
            optimizer: "adam" or "sgd".
            weight_decay: The pull of the weights towards 0.
            dropout: The share of the hidden units that each step leaves out.
            init: A fitted model, or its file, whose hidden layers are the start.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train mlp`, with `_` for `-`.
        """
        self._keep(locals())


class MLPClassifier(Classifier, _MLP):
    """A multilayer perceptron for classes, or for several labels a row."""


class MLPRegressor(Regressor, _MLP):
    """A multilayer perceptron for numeric targets, which need no scaling."""


class _CNN(_Network):
    _kind = "cnn"

    def __init__(
        self,
        hidden: int | Sequence[int] = 128,
        *,
        channels: int | Sequence[int] = (16, 32),
        kernel: int | None = None,
        pool: int = 2,
        activation: str = "relu",
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float = 0.002,
        optimizer: str = "adam",
        weight_decay: float = 0.0,
        dropout: float = 0.2,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Images may have their channels first or last.

        Args:
            hidden: Units in each dense layer, or 0 for none.
            channels: The maps of each convolution.
            kernel: The side of its window. By default 5, or 3 for images under 20 pixels.
            pool: The side of the pooling window, or 1 for none.
            activation: "relu", "sigmoid", "tanh", "softsign", "wide-tanh" or "linear".
            epochs: Passes over the data. By default it depends on the number of rows.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate; with "sgd" it is 0.05 unless given.
            optimizer: "adam" or "sgd".
            weight_decay: The pull of the weights towards 0.
            dropout: The share of the dense layers' inputs that each step leaves out.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train cnn`, with `_` for `-`.
        """
        self._keep(locals())


class CNNClassifier(Classifier, _CNN):
    """A convolutional network for classes of images."""


class CNNRegressor(Regressor, _CNN):
    """A convolutional network for numeric targets of images."""


class _RNN(_Network):
    _kind = "rnn"

    def __init__(
        self,
        hidden: int | Sequence[int] = 64,
        *,
        cell: str = "gated",
        activation: str = "tanh",
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float = 0.002,
        optimizer: str = "adam",
        weight_decay: float = 0.0,
        clip: float = 1.0,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Sequences are shaped (samples, time, features).

        Args:
            hidden: Units in each recurrent layer.
            cell: "plain", or "gated", where the input also sets a factor on the last state.
            activation: "relu", "sigmoid", "tanh", "softsign", "wide-tanh" or "linear".
            epochs: Passes over the data. By default 20, and at least 2000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate; with "sgd" it is 0.05 unless given.
            optimizer: "adam" or "sgd".
            weight_decay: The pull of the weights towards 0.
            clip: The longest gradient, or 0 for no limit.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train rnn`, with `_` for `-`.
        """
        self._keep(locals())


class RNNClassifier(Classifier, _RNN):
    """A recurrent network for classes of sequences."""


class RNNRegressor(Regressor, _RNN):
    """A recurrent network for numeric targets of sequences."""
