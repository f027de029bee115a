"""Learners without labels. Keywords are the flags of `layerwise train KIND`; `hidden` is the number
of components, atoms or units."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import DataError
from ._models import Transformer


class _Learner(Transformer):
    def __init__(
        self, hidden: int | Sequence[int] | None = None, *, seed: int | None = None, **options: Any
    ) -> None:
        self.hidden = hidden
        self.seed = seed
        super().__init__(**options)

    def _tensor(self, name: str) -> NDArray[Any]:
        return self.inspect().arrays[name]


class _Rebuilder(_Learner):
    def reconstruct(self, X: Any) -> NDArray[Any]:
        """The rows as rebuilt from their codes: flat, and in the units of `X`."""
        return self.encode(X, reconstruct=True, no_input=True)["reconstruction"]

    def score(self, X: Any, y: Any = None) -> float:
        """The negative root mean squared error of `reconstruct`, so that more is better."""
        return -float(self.evaluate(X).rmse)


class _Linear(_Rebuilder):
    @property
    def mean_(self) -> NDArray[Any]:
        return self._tensor("mean")

    def _mix(self, components: Any, mixing: NDArray[Any]) -> NDArray[Any]:
        components = np.asarray(components)
        if components.shape[-1:] != mixing.shape[:1]:
            raise DataError(f"expected {len(mixing)} components a row, not {components.shape}")
        arrays = self.inspect().arrays
        scaled = components @ mixing + arrays["mean"]
        return np.asarray(scaled / arrays["input.factor"] + arrays["input.shift"])


class PCA(_Linear):
    """Principal components. `score` is the mean log-likelihood under probabilistic PCA."""

    _kind = "pca"

    def __init__(
        self,
        hidden: int | None = None,
        *,
        whiten: bool = False,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.whiten = whiten
        super().__init__(hidden, seed=seed, **options)

    @property
    def components_(self) -> NDArray[Any]:
        return self._tensor("components")

    @property
    def explained_variance_(self) -> NDArray[Any]:
        return self._tensor("variances")

    @property
    def explained_variance_ratio_(self) -> NDArray[Any]:
        described = self.inspect()
        variances = described.arrays["variances"]
        return np.asarray(variances / variances.sum() * described.explained_variance)

    @property
    def noise_variance_(self) -> float:
        return float(self._tensor("noise_variance")[0])

    def inverse_transform(self, components: Any) -> NDArray[Any]:
        described = self.inspect()
        deviations = np.sqrt(described.arrays["variances"])[:, None]
        whitened = described.training["whiten"]
        return self._mix(components, described.arrays["components"] * (deviations**whitened))

    def score(self, X: Any, y: Any = None) -> float:
        result = self.evaluate(X)
        if result.log_likelihood is None:
            raise DataError(result.notes[-1])
        return float(result.log_likelihood)


class KernelPCA(_Learner):
    """Kernel principal components of at most `samples` rows."""

    _kind = "kpca"

    @property
    def eigenvalues_(self) -> NDArray[Any]:
        return self._tensor("eigenvalues")


class ICA(_Linear):
    """Independent components, of variance 1 and in the order of the variance that they explain."""

    _kind = "ica"

    @property
    def components_(self) -> NDArray[Any]:
        """The unmixing matrix, with a row for each source."""
        return self._tensor("unmixing")

    @property
    def mixing_(self) -> NDArray[Any]:
        """With a column for each source, as in scikit-learn."""
        return self._tensor("mixing").T

    def inverse_transform(self, sources: Any) -> NDArray[Any]:
        """Mixes sources again, for instance after one that is an artefact was set to 0."""
        return self._mix(sources, self._tensor("mixing"))


class SparseCoding(_Rebuilder):
    """A dictionary, learned online. `transform` gives the codes of the lasso."""

    _kind = "sparse-coding"

    def __init__(
        self,
        hidden: int | None = None,
        *,
        penalty: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.penalty = penalty
        super().__init__(hidden, seed=seed, **options)

    @property
    def components_(self) -> NDArray[Any]:
        """The atoms, of length 1, over the scaled and perhaps whitened inputs."""
        return self._tensor("atoms")


class Autoencoder(_Rebuilder):
    """An autoencoder, or a stack of them. It can be the `init` of an MLP."""

    _kind = "autoencoder"
    _array_options = ("curriculum",)

    def __init__(
        self,
        hidden: int | Sequence[int] | None = None,
        *,
        activation: str | None = None,
        tied: bool = False,
        mask: float | None = None,
        noise: float | None = None,
        sparsity: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.activation = activation
        self.tied = tied
        self.mask = mask
        self.noise = noise
        self.sparsity = sparsity
        super().__init__(hidden, seed=seed, **options)


class _Density(_Learner):
    _array_options = ("curriculum", "clamp", "start")

    def score_samples(self, X: Any, **options: Any) -> NDArray[Any]:
        """Each row's log-likelihood. `evaluate` tells whether it is exact."""
        return self.evaluate(X, **options).arrays["log_likelihood"]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood."""
        return float(self.evaluate(X).log_likelihood)


class GaussianRBM(_Density):
    """An RBM for real values, with a learned variance for each."""

    _kind = "gaussian-rbm"


class MCRBM(_Density):
    """The mean and covariance RBM. `transform` gives the layers "covariance" and "mean" joined."""

    _kind = "mcrbm"


class MPoT(_Density):
    """The mean product of Student's t. Its layers are those of `MCRBM`."""

    _kind = "mpot"


class SSRBM(_Density):
    """The spike and slab RBM. `transform` gives the layer "spikes"; "slabs" is the other."""

    _kind = "ssrbm"
    _feature_layer = 1
