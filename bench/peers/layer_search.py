"""The usual ways to score a layer in scikit-learn: cross-validated logistic or ridge probes.

The logistic search is tuned for speed: four penalties along a warm-started path, and float32, which
LogisticRegressionCV would not keep.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler

PENALTIES = [0.001, 0.01, 0.1, 1]


def accuracies(values: Any, labels: Any, fit: Any, test: Any) -> list[float]:
    logistic = LogisticRegression(warm_start=True)
    fitting, testing = (values[fit], labels[fit]), (values[test], labels[test])
    return [logistic.set_params(C=c).fit(*fitting).score(*testing) for c in PENALTIES]


def logistic_search(values: Any, labels: Any, groups: Any) -> float:
    """The best accuracy over the penalties, in five folds."""
    scaled = StandardScaler().fit_transform(values)
    splitter = StratifiedKFold(5) if groups is None else GroupKFold(5)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the weakest penalty may stop at 100 iterations
        folds = splitter.split(values, labels, groups)
        means = np.mean([accuracies(scaled, labels, *fold) for fold in folds], axis=0)
    return float(means.max())


def ridge_search(values: Any, labels: Any) -> float:
    """The best accuracy over four penalties, leaving one row out. Groups have no fast form."""
    ridge = RidgeClassifierCV(alphas=[1 / c for c in PENALTIES], scoring="accuracy")
    return float(ridge.fit(StandardScaler().fit_transform(values), labels).best_score_)
