"""Kernel ridge regression. Keywords are the flags of `layerwise train ridge`."""

from __future__ import annotations

from typing import Any, Literal

from ._models import Classifier, Model, Regressor


class _Ridge(Model):
    _kind = "ridge"

    def __init__(
        self,
        kernel: Literal["gaussian", "laplacian"] | None = None,
        *,
        width: float | None = None,
        lambda_: float | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.lambda_ = lambda_
        self.seed = seed
        super().__init__(**options)


class KernelRidge(Regressor, _Ridge):
    """With the kernel exp(-distance / width). What is left at None is chosen on held-out rows."""


class KernelRidgeClassifier(Classifier, _Ridge):
    """Kernel ridge regression on the indicators of classes. It gives no probabilities."""
