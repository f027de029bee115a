"""What turns a layer's features into predictions: the library's kernel ridge regression."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._analysis import Analysis
from .._estimators.model import load_model
from .._estimators.ridge import KernelRidge, KernelRidgeClassifier

_PENALTY = 0.1  # the score's
# A head learns from all rows and keeps this many, or as many as were scored, within the limit.
_LANDMARKS, _MOST_LANDMARKS = 3000, 10_000


@dataclass
class Head:
    model: Any
    classes: list[Any] | None  # the label for each of the model's classes 0, 1, ...

    def predict(self, features: NDArray[Any]) -> NDArray[Any]:
        found = np.ravel(self.model.predict(features))
        return found if self.classes is None else np.array(self.classes)[found]

    def save(self, path: Path) -> dict[str, Any]:
        self.model.save(path)
        return {"file": path.name, "classes": self.classes}

    @classmethod
    def load(cls, folder: Path, saved: dict[str, Any], threads: int | None) -> Head:
        model = load_model(folder / Path(saved["file"]).name)
        return cls(model.set_params(quiet=True, threads=threads), saved["classes"])


def fit_head(
    features: NDArray[Any], labels: NDArray[Any], groups: Any, scored: Analysis, **job: Any
) -> Head:
    """The regression that `scored` held rows out of, now fitted to all of them."""
    is_unscaled, is_standard = (scored.settings.get(key) for key in ("unscaled", "standardize"))
    settings = {
        "scale": "none" if is_unscaled else "standard" if is_standard else "capped",
        "median_width": True,
        "lambda_": _PENALTY,
        "landmarks": min(max(_LANDMARKS, scored.samples), _MOST_LANDMARKS),
        "quiet": True,
        **job,
    }
    if scored.task != "classify":
        return Head(KernelRidge(**settings).fit(features, labels, groups), None)
    if labels.dtype.kind == "f" and not (labels % 1).any():
        labels = labels.astype(np.int64)
    classes, codes = np.unique(labels, return_inverse=True)
    model = KernelRidgeClassifier(balance=scored.metric == "balanced_accuracy", **settings)
    return Head(model.fit(features, codes, groups), classes.tolist())
