"""Kernel ridge regression: `layerwise train ridge`."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._result import Result
from .base import Request
from .model import Classifier, Model, Regressor


class _Ridge(Model):
    _kind = "ridge"

    def __init__(
        self,
        kernel: Literal["gaussian", "laplacian"] = "gaussian",
        *,
        width: float | None = None,
        lambda_: float | None = None,
        scale: str = "auto",
        random_state: Any = 0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        """What is left open is chosen by the error on held-out rows.

        Args:
            kernel: exp(-distance / width), with the squared Euclidean or the Manhattan distance.
            width: In the unit of the scaled inputs; scikit-learn's `gamma` is 1 / width.
            lambda_: The penalty, scikit-learn's `alpha`. By default each target gets its own.
            scale: "none", "standard" or "capped". It is chosen too, or "none" if `width` is given.
            random_state: A seed, a NumPy generator, or None for another result each time.
            seed: The command line's name for a seed; it overrides `random_state`.
            **options: Any other flag of `layerwise train ridge`, with `_` for `-`.
        """
        self._keep(locals())


class KernelRidge(Regressor, _Ridge):
    """Kernel ridge regression of one or more numeric targets, with calibrated error bars."""

    def _metadata(self) -> dict[str, dict[str, Request]]:
        return {**super()._metadata(), "predict": {"return_std": None}}

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """A value for each row and target. With `return_std`, also their standard deviations,
        noise included: 90% of new targets lie within 1.645 of them.

        Args:
            X: A row for each sample, as in `fit`.
            return_std: Also returns the calibrated standard deviations.
        """
        arrays = self._predict(X, error_bars=return_std).arrays
        predictions = arrays["predictions"]
        return (predictions, arrays["error_bars"]) if return_std else predictions


class KernelRidgeClassifier(Classifier, _Ridge):
    """Kernel ridge regression on the indicators of classes.

    `decision_function` gives the regression's outputs, and `predict_proba` their softmax at the
    temperature that suits held-out rows.
    """

    def _class_scores(self, result: Result) -> NDArray[np.float64]:
        return np.asarray(result.arrays["scores"] - (0.5 if result.task == "multilabel" else 0.0))
