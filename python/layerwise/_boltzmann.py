"""Boltzmann machines. Keywords are the flags of `layerwise train rbm|stacked-rbm|dbm`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, to_numpy
from ._estimator import seed_from
from ._models import Classifier, Model, Transformer
from ._result import Result


class _Machine(Transformer):
    _array_options = (*Model._array_options, "start")

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        method: str | None = None,
        epochs: float | None = None,
        batch: int | None = None,
        rate: float | None = None,
        binarize: str | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.hidden = hidden
        self.method = method
        self.epochs = epochs
        self.batch = batch
        self.rate = rate
        self.binarize = binarize
        self.seed = seed
        super().__init__(**options)

    def _scores(self, X: Any, name: str, **options: Any) -> NDArray[np.float64]:
        return self.evaluate(X, **options).arrays[name]

    def free_energy(self, X: Any) -> NDArray[np.float64]:
        """Of each row. For a stack or a large DBM it is a variational upper bound."""
        return self._scores(X, "free_energy", estimator="none")

    def score_samples(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """Each row's log-likelihood: exact for a small machine, and otherwise by annealing."""
        return self._scores(X, "log_likelihood", **options)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def gibbs(self, v: Any, steps: int = 1, seed: int | None = None) -> NDArray[Any]:
        """The rows after so many Gibbs sweeps. Without a `seed`, every call draws afresh."""
        self._calls: int = getattr(self, "_calls", 0) + 1
        if seed is None:
            seed = self._calls + int(self.inspect().training.get("seed") or 0)
        rows = np.atleast_2d(v.toarray() if hasattr(v, "toarray") else v)
        return self.sample(len(rows), start=rows, steps=steps, seed=seed).reshape(np.shape(v))

    def filters(self, layer: int = 1) -> NDArray[Any]:
        """A row for each unit of a hidden layer, projected back onto the input."""
        return self.inspect(layer=layer).arrays["filters"]


class RBM(_Machine):
    """A restricted Boltzmann machine. `transform` gives the hidden units' probabilities."""

    _kind = "rbm"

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
    """The RBM with the parameters and the defaults of scikit-learn's class of this name."""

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
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state
        Model.__init__(self, **options)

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
            return Array(values.clip(0, 1))
        return given

    def partial_fit(self, X: Any, y: Any = None) -> BernoulliRBM:
        """One more pass over these rows. The chains start at the rows, as in CD."""
        more: dict[str, Any] = {"epochs": 1, "method": "cd"}
        if self.__sklearn_is_fitted__():
            earlier = RBM()
            earlier._handle = self._handle
            more |= {"init": earlier, "seed": int(self.training_.settings["seed"]) + 1}
        trained = RBM(**{**self._training_options(), **more}).fit(X)
        fitted = {name: value for name, value in vars(trained).items() if name.endswith("_")}
        vars(self).update(fitted, _handle=trained._handle)
        return self

    def score_samples(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """The pseudo-likelihood, as in scikit-learn; `evaluate` gives the likelihood itself."""
        options = {"seed": seed_from(self.random_state), **options}
        return self._scores(X, "pseudo_likelihood", estimator="pseudo", **options)


class StackedRBM(_Machine):
    """A stack of RBMs, sampled as a deep belief network."""

    _kind = "stacked-rbm"


class DBM(_Machine):
    """A deep Boltzmann machine. `init` takes a fitted stack; `transform` uses mean field."""

    _kind = "dbm"


class _LabelledMachine(Classifier, _Machine):
    def score(self, X: Any, y: Any = None) -> float:
        """The share of the rows that is classified rightly."""
        return Classifier.score(self, X, y)


class RBMClassifier(_LabelledMachine):
    """An RBM with label units; `objective` is "hybrid", "discriminative" or "generative"."""

    _kind = "rbm"


class StackedRBMClassifier(_LabelledMachine):
    """A deep belief network whose top RBM has label units."""

    _kind = "stacked-rbm"


class DBMClassifier(_LabelledMachine):
    """A deep Boltzmann machine with label units above its top layer."""

    _kind = "dbm"
