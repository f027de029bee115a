"""Boltzmann machines: `layerwise train rbm|stacked-rbm|dbm`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array, to_numpy
from .._result import Result
from .base import seed_from
from .model import Classifier, Model, Transformer


class _Machine(Transformer):
    _array_options = (*Model._array_options, "start")

    def _scores(self, X: Any, name: str, **options: Any) -> NDArray[np.float64]:
        return self.evaluate(X, **options).arrays[name]

    def free_energy(self, X: Any) -> NDArray[np.float64]:
        """Of each row. For a stack or a large DBM it is a variational upper bound.

        Args:
            X: A row for each sample, as in `fit`.
        """
        return self._scores(X, "free_energy", estimator="none")

    def score_samples(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """Each row's log-likelihood: exact for a small machine, and otherwise by annealing.

        Args:
            X: A row for each sample, as in `fit`.
            **options: Any other flag of `layerwise score`, with `_` for `-`.
        """
        return self._scores(X, "log_likelihood", **options)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`.

        Args:
            X: A row for each sample, as in `fit`.
            y: Not used; scikit-learn passes it.
        """
        return float(self.score_samples(X).mean())

    def gibbs(self, v: Any, steps: int = 1, seed: int | None = None) -> NDArray[Any]:
        """The rows after so many Gibbs sweeps. Without a `seed`, every call draws afresh.

        Args:
            v: The visible states to start from, a row for each chain.
            steps: The number of sweeps.
            seed: Makes the draws repeat.
        """
        self._calls: int = getattr(self, "_calls", 0) + 1
        if seed is None:
            seed = self._calls + int(self.inspect().training.get("seed") or 0)
        rows = np.atleast_2d(v.toarray() if hasattr(v, "toarray") else v)
        return self.sample(len(rows), start=rows, steps=steps, seed=seed).reshape(np.shape(v))

    def filters(self, layer: int = 1) -> NDArray[Any]:
        """A row for each unit of a hidden layer, projected back onto the input.

        Args:
            layer: The hidden layer, counted from 1.
        """
        return self.inspect(layer=layer).arrays["filters"]


class _RBM(_Machine):
    _kind = "rbm"

    def __init__(
        self,
        hidden: int | Sequence[int] = 256,
        *,
        method: str = "pcd",
        gibbs_steps: int = 1,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 25,
        rate: float = 0.01,
        binarize: str = "none",
        scale: str = "auto",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Inputs lie in [0, 1], are 8-bit values or are small counts, unless `scale` is given.

        Args:
            hidden: Hidden units.
            method: "pcd", "cd", "fast-pcd", "tempered" or "herding": the source of samples.
            gibbs_steps: Gibbs sweeps for each update, as in CD-k.
            epochs: Passes over the data. By default 20, and at least 2000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate.
            binarize: "none"; "threshold" cuts the inputs at 0.5, and "sample" draws bits.
            scale: "range" maps any inputs to [0, 1].
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train rbm`, with `_` for `-`.
        """
        self._keep(locals())


class _StackedRBM(_Machine):
    _kind = "stacked-rbm"

    def __init__(
        self,
        hidden: int | Sequence[int] = (400, 100),
        *,
        method: str = "pcd",
        gibbs_steps: int = 1,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 25,
        rate: float = 0.01,
        binarize: str = "none",
        scale: str = "auto",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Inputs lie in [0, 1], are 8-bit values or are small counts, unless `scale` is given.

        Args:
            hidden: Units in each hidden layer.
            method: "pcd", "cd", "fast-pcd", "tempered" or "herding": the source of samples.
            gibbs_steps: Gibbs sweeps for each update, as in CD-k.
            epochs: Passes over the data. By default 20, and at least 2000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate.
            binarize: "none"; "threshold" cuts the inputs at 0.5, and "sample" draws bits.
            scale: "range" maps any inputs to [0, 1].
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train stacked-rbm`, with `_` for `-`.
        """
        self._keep(locals())


class _DBM(_Machine):
    _kind = "dbm"

    def __init__(
        self,
        hidden: int | Sequence[int] = (400, 100),
        *,
        method: str = "pcd",
        gibbs_steps: int = 1,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 25,
        rate: float = 0.005,
        binarize: str = "none",
        scale: str = "auto",
        init: Any = None,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Inputs lie in [0, 1], are 8-bit values or are small counts, unless `scale` is given.

        Args:
            hidden: Units in each hidden layer; with `init`, those of that model.
            method: "pcd", "cd", "fast-pcd", "tempered" or "herding": the source of samples.
            gibbs_steps: Gibbs sweeps for each update, as in CD-k.
            epochs: Passes over the data. By default 20, and at least 2000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate.
            binarize: "none"; "threshold" cuts the inputs at 0.5, and "sample" draws bits.
            scale: "range" maps any inputs to [0, 1].
            init: A fitted stack of RBMs, or its file, to start from.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train dbm`, with `_` for `-`.
        """
        self._keep(locals())


class RBM(_RBM):
    """A restricted Boltzmann machine. `transform` gives the hidden units' probabilities."""

    @property
    def components_(self) -> NDArray[Any]:
        """The weights, hidden units by inputs."""
        return self.filters()

    @property
    def intercept_visible_(self) -> NDArray[Any]:
        return self.inspect().arrays["bias0"]

    @property
    def intercept_hidden_(self) -> NDArray[Any]:
        return self.inspect().arrays["bias1"]


class BernoulliRBM(RBM):
    """The RBM with the parameters and the defaults of scikit-learn's class of this name.

    Args:
        n_components: Hidden units.
        learning_rate: The constant rate of persistent contrastive divergence.
        batch_size: Rows in each update.
        n_iter: Passes over the data.
        verbose: Whether to show progress.
        random_state: A seed, a NumPy generator, or None for another result each time.
        **options: Any other flag of `layerwise train rbm`, with `_` for `-`.
    """

    n_components: int
    learning_rate: float
    batch_size: int
    n_iter: int
    verbose: int
    random_state: Any

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: float = 0.1,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: int = 0,
        random_state: Any = None,
        **options: Any,
    ) -> None:
        self._keep(locals())

    def _training_options(self) -> dict[str, Any]:
        more = {name: getattr(self, name) for name in self._more}
        return {
            "hidden": self.n_components,
            "rate": self.learning_rate,
            "batch": self.batch_size,
            "epochs": None if "steps" in more else self.n_iter,
            "quiet": not self.verbose,
            "seed": seed_from(self.random_state),
            **more,
        }

    def _restore(self, description: Result) -> None:
        super()._restore(description)
        self._calls = 0

    def _inputs(self, X: Any) -> Array:
        """Clips fractions to [0, 1]: a MinMaxScaler keeps only its training rows within that."""
        given = super()._inputs(X)
        values = to_numpy(given)
        if values.dtype.kind != "f" or not ((values < 0) | (values > 1)).any():
            return given
        model = self.inspect()
        as_given = model.training["scale"] == "unit" and model.arrays["input.factor"][0] == 1
        if as_given and np.isfinite(values).all() and (values % 1).any():
            if not hasattr(X, "select_dtypes"):
                return Array(values.clip(0, 1))
            frame, fractions = X.copy(), X.select_dtypes("floating").columns
            frame[fractions] = frame[fractions].clip(0, 1)
            return super()._inputs(frame)
        return given

    def partial_fit(self, X: Any, y: Any = None) -> BernoulliRBM:
        """One more pass over these rows. The chains start at the rows, as in CD.

        Args:
            X: A row for each sample, as in `fit`.
            y: Not used; scikit-learn passes it.
        """
        more: dict[str, Any] = {"epochs": 1, "method": "cd"}
        if self.__sklearn_is_fitted__():
            earlier = RBM()
            earlier._handle = self._handle
            more |= {"init": earlier, "seed": int(self.training_.settings["seed"]) + 1}
            self.transform(X)  # refuses rows of another shape, and says which was expected
        trained = RBM(**{**self._training_options(), **more}).fit(X)
        fitted = {name: value for name, value in vars(trained).items() if name.endswith("_")}
        vars(self).update(fitted, _handle=trained._handle)
        return self

    def score_samples(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """The pseudo-likelihood, as in scikit-learn; `evaluate` gives the likelihood itself.

        Args:
            X: A row for each sample, as in `fit`.
            **options: Any other flag of `layerwise score`, with `_` for `-`.
        """
        options = {"seed": seed_from(self.random_state), **options}
        return self._scores(X, "pseudo_likelihood", estimator="pseudo", **options)


class StackedRBM(_StackedRBM):
    """A stack of RBMs, sampled as a deep belief network."""


class DBM(_DBM):
    """A deep Boltzmann machine. `transform` uses mean field."""


class _LabelledMachine(Classifier, _Machine):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The label units are one categorical group, and only an RBM is trained to discriminate.
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = False
        tags.classifier_tags.poor_score = self._kind != "rbm"
        return tags

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of the rows that is classified rightly.

        Args:
            X: A row for each sample, as in `fit`.
            y: The true labels.
            sample_weight: A weight for each row.
        """
        return Classifier.score(self, X, y, sample_weight)


class RBMClassifier(_LabelledMachine, _RBM):
    """An RBM with label units; `objective` is "hybrid", "discriminative" or "generative"."""


class StackedRBMClassifier(_LabelledMachine, _StackedRBM):
    """A deep belief network whose top RBM has label units."""


class DBMClassifier(_LabelledMachine, _DBM):
    """A deep Boltzmann machine with label units above its top layer."""
