"""Learners without labels: factor models, autoencoders and energy models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._errors import DataError
from .model import Transformer


class _Learner(Transformer):
    def _tensor(self, name: str) -> NDArray[Any]:
        return self.inspect().arrays[name]


class _Rebuilder(_Learner):
    def reconstruct(self, X: Any) -> NDArray[Any]:
        """The rows as rebuilt from their codes: flat, and in the units of `X`.

        Args:
            X: A row for each sample, as in `fit`.
        """
        return self.encode(X, reconstruct=True, no_input=True)["reconstruction"]

    def score(self, X: Any, y: Any = None) -> float:
        """The negative root mean squared error of `reconstruct`, so that more is better.

        Args:
            X: A row for each sample, as in `fit`.
            y: Not used; scikit-learn passes it.
        """
        return -float(self.evaluate(X).rmse)


class _Linear(_Rebuilder):
    _dtype = "float64"
    _holds_out = False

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
    """Principal components. `score` is the mean log-likelihood under probabilistic PCA.

    Args:
        hidden: Components; by default all.
        whiten: Whether to give every component the variance 1.
        scale: How the inputs are scaled first, such as "standard".
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train pca`, with `_` for `-`.
    """

    _kind = "pca"

    def __init__(
        self,
        hidden: int | None = None,
        *,
        whiten: bool = False,
        scale: str = "none",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())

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
        """Rebuilds rows from their components.

        Args:
            components: A row for each sample, as `transform` gives them.
        """
        described = self.inspect()
        deviations = np.sqrt(described.arrays["variances"])[:, None]
        whitened = described.training["whiten"]
        return self._mix(components, described.arrays["components"] * (deviations**whitened))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood under probabilistic PCA.

        Args:
            X: A row for each sample, as in `fit`.
            y: Not used; scikit-learn passes it.
        """
        result = self.evaluate(X)
        if result.log_likelihood is None:
            raise DataError(result.notes[-1])
        return float(result.log_likelihood)


class KernelPCA(_Learner):
    """Kernel principal components.

    Args:
        hidden: Components; by default 100, or all that there are.
        kernel: "gaussian", "laplacian" or "linear".
        quantile: The kernel's width, as a quantile of the distances.
        samples: How many random rows are decomposed and kept, or "all".
        scale: How the inputs are scaled first, such as "standard".
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train kpca`, with `_` for `-`.
    """

    _kind = "kpca"
    _dtype = "float64"
    _holds_out = False

    def __init__(
        self,
        hidden: int | None = None,
        *,
        kernel: str = "gaussian",
        quantile: float = 0.5,
        samples: int | str = 2000,
        scale: str = "none",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())

    @property
    def eigenvalues_(self) -> NDArray[Any]:
        return self._tensor("eigenvalues")


class ICA(_Linear):
    """Independent components, of variance 1 and in the order of the variance that they explain.

    Args:
        hidden: Sources, sought among the leading principal components; by default all.
        iterations: Of FastICA, at the most.
        tolerance: It stops when 1 - cos of each component's turn is below this.
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train ica`, with `_` for `-`.
    """

    _kind = "ica"

    def __init__(
        self,
        hidden: int | None = None,
        *,
        iterations: int = 500,
        tolerance: float = 0.0001,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())

    @property
    def components_(self) -> NDArray[Any]:
        """The unmixing matrix, with a row for each source."""
        return self._tensor("unmixing")

    @property
    def mixing_(self) -> NDArray[Any]:
        """With a column for each source, as in scikit-learn."""
        return self._tensor("mixing").T

    def inverse_transform(self, sources: Any) -> NDArray[Any]:
        """Mixes sources again, for instance after one that is an artefact was set to 0.

        Args:
            sources: A row for each sample, as `transform` gives them.
        """
        return self._mix(sources, self._tensor("mixing"))


class SparseCoding(_Rebuilder):
    """A dictionary, learned online. `transform` gives the codes of the lasso.

    Args:
        hidden: Atoms in the dictionary.
        penalty: The weight of the codes' L1 norm against half the squared error.
        epochs: Passes over the data. By default the run has 1000 steps.
        steps: Updates, instead of `epochs`.
        batch: Rows in each update.
        rate: A batch's weight in the running means from which the atoms are solved.
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train sparse-coding`, with `_` for `-`.
    """

    _kind = "sparse-coding"

    def __init__(
        self,
        hidden: int = 100,
        *,
        penalty: float = 1.0,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 256,
        rate: float = 0.3,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())

    @property
    def components_(self) -> NDArray[Any]:
        """The atoms, of length 1, over the scaled and perhaps whitened inputs."""
        return self._tensor("atoms")


class Autoencoder(_Rebuilder):
    """An autoencoder, or a stack of them. It can be the `init` of an MLP.

    Args:
        hidden: Units in each layer of the encoder; the decoder mirrors it.
        activation: "sigmoid", "relu", "tanh", "softsign" or "linear".
        tied: Whether to decode with the encoder's weights, transposed.
        mask: For denoising, the share of the inputs that is set to 0.
        noise: For denoising, the deviation of Gaussian noise on the scaled inputs.
        sparsity: The mean that each sigmoid unit should have, or 0 for none.
        epochs: Passes over the data. By default 20, and at least 2000 steps.
        steps: Updates, instead of `epochs`.
        batch: Rows in each update.
        rate: The learning rate.
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train autoencoder`, with `_` for `-`.
    """

    _kind = "autoencoder"
    _array_options = ("curriculum", "groups")

    def __init__(
        self,
        hidden: int | Sequence[int] = 100,
        *,
        activation: str = "sigmoid",
        tied: bool = False,
        mask: float = 0.0,
        noise: float = 0.0,
        sparsity: float = 0.0,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float = 0.003,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())


class _Density(_Learner):
    _array_options: ClassVar[tuple[str, ...]] = ("curriculum", "groups", "clamp", "start")

    def score_samples(self, X: Any, **options: Any) -> NDArray[Any]:
        """Each row's log-likelihood. `evaluate` tells whether it is exact.

        Args:
            X: A row for each sample, as in `fit`.
            **options: Any other flag of `layerwise score`, with `_` for `-`.
        """
        return self.evaluate(X, **options).arrays["log_likelihood"]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood.

        Args:
            X: A row for each sample, as in `fit`.
            y: Not used; scikit-learn passes it.
        """
        return float(self.evaluate(X).log_likelihood)


class GaussianRBM(_Density):
    """An RBM for real values, with a learned variance for each.

    Args:
        hidden: Hidden units.
        method: "pcd" for chains that persist, or "cd" for those that start at each batch.
        epochs: Passes over the data. By default 20, and at least 2000 steps.
        steps: Updates, instead of `epochs`.
        batch: Rows in each update.
        rate: The learning rate.
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train gaussian-rbm`, with `_` for `-`.
    """

    _kind = "gaussian-rbm"

    def __init__(
        self,
        hidden: int = 256,
        *,
        method: str = "pcd",
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 50,
        rate: float = 0.03,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())


class _EnergyModel(_Density):
    def __init__(
        self,
        hidden: int | None = None,
        *,
        method: str = "pcd",
        window: int | None = None,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float | None = None,
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """Pictures may be cut into patches with `patch`, and decorrelated with `whiten`.

        Args:
            hidden: Units that shape the covariance; by default one an input, up to 100.
            method: "pcd" for chains that persist, or "cd" for those that start at each batch.
            window: The side of square windows over which the units repeat, if they do.
            epochs: Passes over the data. By default the run has 5000 steps.
            steps: Updates, instead of `epochs`.
            batch: Rows in each update.
            rate: The learning rate; by default 0.2 / sqrt(inputs), and 0.05 at most.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train KIND`, with `_` for `-`.
        """
        self._keep(locals())


class MCRBM(_EnergyModel):
    """The mean and covariance RBM. `transform` gives the layers "covariance" and "mean" joined."""

    _kind = "mcrbm"


class MPoT(_EnergyModel):
    """The mean product of Student's t. Its layers are those of `MCRBM`."""

    _kind = "mpot"


class SSRBM(_EnergyModel):
    """The spike and slab RBM. `transform` gives the layer "spikes"; "slabs" is the other."""

    _kind = "ssrbm"
    _feature_layer = 1


class MarkovRandomField(_Density):
    """A Markov random field over bits, with features of your own. `transform` gives those.

    Args:
        features: A row for each: 1 for an input that must be on, -1 for off, 0 for either.
            By default, each input is on together with the next.
        weight_decay: A penalty on the features' weights.
        epochs: Passes over the data. By default 20, and at least 2000 steps.
        steps: Updates, instead of `epochs`.
        batch: Rows in each update, and persistent chains.
        rate: The learning rate, which falls linearly to 0.
        scale: "range" first brings other values to [0, 1]. They are then cut at 0.5.
        random_state: A seed, a NumPy generator, or None for another result each time.
        seed: The command line's name for a seed; it overrides `random_state`.
        **options: Any other flag of `layerwise train mrf`, with `_` for `-`.
    """

    _kind = "mrf"
    _array_options = ("curriculum", "groups", "features")

    def __init__(
        self,
        features: Any = None,
        *,
        weight_decay: float = 0,
        epochs: float | None = None,
        steps: int | None = None,
        batch: int = 100,
        rate: float = 0.3,
        scale: str = "unit",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self._keep(locals())
