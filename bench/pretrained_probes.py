"""The truth of bench_pretrained.py: a layer's best tuned linear probe, scored on unseen rows.

The family (ridge or logistic) and the penalty are chosen by cross-validation within the choosing
rows. Both families minimise a weighted sum of losses plus penalty/2 times the squared weights, on
standardised features and with a free intercept, as scikit-learn's do. They work in the features'
principal axes, where the ridge path is free and the logistic fit is well conditioned.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from pretrained_tasks import Array, Rows
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.model_selection import GroupKFold, KFold

FOLDS = 4
RIDGE_PENALTIES = [10 ** (half / 2) for half in range(10, -5, -1)]
LOGISTIC_PENALTIES = [1000, 100, 10, 1, 0.1, 0.01]


def metric_of(labels: Array) -> str:
    if labels.dtype.kind == "f":
        return "r2"
    largest = np.unique(labels, return_counts=True)[1].max()
    return "balanced_accuracy" if largest > 0.75 * len(labels) else "accuracy"


def row_weights(labels: Array, metric: str) -> Array:
    """With a mean of 1. For balanced accuracy, every class weighs the same."""
    if metric != "balanced_accuracy":
        return np.ones(len(labels), np.float32)
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.asarray(len(labels) / len(counts) / counts[classes], np.float32)


def score(predicted: Array, labels: Array, metric: str) -> float:
    if metric == "r2":
        return float(1 - np.mean((predicted - labels) ** 2) / labels.var())
    return float(np.average(predicted == labels, weights=row_weights(labels, metric)))


class Probes:
    """Probes fitted on some rows, and their predictions for others: one array for each penalty."""

    def __init__(self, values: Array, labels: Array, others: Array, metric: str) -> None:
        weights = row_weights(labels, metric)[:, None]
        centre, deviation = (weights * values).mean(axis=0), values.std(axis=0)
        deviation[deviation < 1e-8] = 1
        scaled = (values - centre) / deviation
        rooted = (scaled * np.sqrt(weights)).astype(np.float64)
        spectrum, axes = (part.astype(np.float32) for part in np.linalg.eigh(rooted.T @ rooted))
        self.weights, self.spectrum = weights, np.maximum(spectrum, 0)[:, None]
        self.features, self.others = scaled @ axes, (others - centre) / deviation @ axes
        self.classes = None if metric == "r2" else np.unique(labels)
        columns = labels[:, None] if self.classes is None else labels[:, None] == self.classes
        self.targets = columns.astype(np.float32)

    def predictions(self, slopes: Array, intercept: Array) -> Array:
        outputs = self.others @ slopes + intercept
        return np.asarray(
            outputs[:, 0] if self.classes is None else self.classes[outputs.argmax(axis=1)]
        )

    def ridge(self, penalties: Sequence[float]) -> Iterator[Array]:
        mean = (self.weights * self.targets).mean(axis=0)
        products = self.features.T @ (self.weights * (self.targets - mean))
        for penalty in penalties:
            yield self.predictions(products / (self.spectrum + penalty), mean)

    def logistic(self, penalties: Sequence[float]) -> Iterator[Array]:
        """Each fit starts from the one before. The last row of the parameters is the intercept."""
        parameters = np.zeros((len(self.spectrum) + 1, self.targets.shape[1]), np.float32)
        for penalty in penalties:
            chances = np.exp(self.log_chances(parameters))
            curvature = np.mean(self.weights * chances * (1 - chances))
            diagonal = [curvature * self.spectrum + penalty, [[curvature * len(chances)]]]
            step = (np.vstack(diagonal) ** -0.5).astype(np.float32)
            start = (parameters / step).ravel().astype(np.float64)
            options = {"maxiter": 200, "ftol": 1e-5, "maxcor": 5}
            found = minimize(self.loss, start, (step, penalty), "L-BFGS-B", True, options=options)
            parameters = step * found.x.reshape(parameters.shape).astype(np.float32)
            yield self.predictions(parameters[:-1], parameters[-1])

    def log_chances(self, parameters: Array) -> Array:
        logits = self.features @ parameters[:-1] + parameters[-1]
        return np.asarray(log_softmax(logits, axis=1).clip(-40))  # denormal chances are slow

    def loss(self, point: Array, step: Array, penalty: float) -> tuple[float, Array]:
        parameters = step * point.reshape(len(step), -1).astype(np.float32)
        slopes, logs = parameters[:-1], self.log_chances(parameters)
        errors = self.weights * (np.exp(logs) - self.targets)
        gradient = np.vstack([self.features.T @ errors + penalty * slopes, errors.sum(axis=0)])
        misfit = -np.sum(self.weights * self.targets * logs, dtype=np.float64)
        size = np.sum(slopes**2, dtype=np.float64)
        return float(misfit + penalty / 2 * size), (step * gradient).ravel().astype(np.float64)


def best_probe(choosing: Rows, unseen: Rows, layer: str) -> tuple[float, str]:
    """The probe's score on the unseen rows, and its family and penalty."""
    values, labels, metric = choosing.layers[layer], choosing.labels, metric_of(choosing.labels)
    splitter = KFold(FOLDS) if choosing.groups is None else GroupKFold(FOLDS)  # rows are shuffled
    folds = list(splitter.split(values, groups=choosing.groups))
    probes = [Probes(values[fit], labels[fit], values[test], metric) for fit, test in folds]
    tested = labels[np.concatenate([test for _, test in folds])]

    families: dict[str, Sequence[float]] = {"ridge": RIDGE_PENALTIES}
    if metric != "r2":
        families["logistic"] = LOGISTIC_PENALTIES
    validation = {}
    for family, penalties in families.items():
        for index, parts in enumerate(zip(*(getattr(fold, family)(penalties) for fold in probes))):
            validation[family, index] = score(np.concatenate(parts), tested, metric)

    family, index = max(validation, key=lambda setting: validation[setting])
    path = families[family][: index + 1]
    *_, predicted = getattr(Probes(values, labels, unseen.layers[layer], metric), family)(path)
    return score(predicted, unseen.labels, metric), f"{family} {path[-1]:.3g}"
