"""Local reliability: a mean and a variance for every test row."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._inputs import gather, take_reading_options
from ._library import HANDLE, OUT, Function
from ._options import Options
from ._progress import Progress
from ._result import Record, Result

_reliability = Function("lw_reliability", HANDLE, HANDLE, HANDLE, HANDLE, OUT)


class Estimates(Record):
    """What a result and each of its layers share."""

    scale: str
    sigma: float | None
    locality: float | None
    evaluation: dict[str, Any]
    warnings: list[str]

    def _numbers(self, key: str) -> NDArray[np.float64]:
        return np.array(Record.__getattr__(self, key), dtype=np.float64)

    @property
    def mean(self) -> NDArray[np.float64]:
        """One number a row; one for each target, or for each of three or more classes."""
        return self._numbers("mean")

    @property
    def variance(self) -> NDArray[np.float64]:
        """One number a row, or one for each target; 90% of new ones lie within 1.645 deviations."""
        return self._numbers("variance")

    @property
    def predicted(self) -> NDArray[Any]:
        """The likeliest class: a number where all classes are numbers, and else its name."""
        names = Record.__getattr__(self, "predicted")
        kinds = [int] * (None not in names) + [float] if self._numbered else []
        for kind in kinds:
            try:
                return np.array([np.nan if name is None else kind(name) for name in names])
            except ValueError:
                continue
        return np.array(names, dtype=object if None in names else str)

    @property
    def p_value(self) -> NDArray[np.float64]:
        """The chance that `predicted` is wrong, were the estimates Gaussian."""
        return self._numbers("p_value")

    @property
    def distrust(self) -> NDArray[np.float64]:
        """The squared error to expect of each of the `predictions`."""
        return self._numbers("distrust")

    @property
    def far(self) -> NDArray[np.bool_]:
        """Which rows lie far from all training rows."""
        return np.array(self._json["far"], dtype=bool)

    _numbered: bool


class LayerEstimates(Estimates):
    """What one layer says of the test rows. A row that got no estimate has NaN."""

    name: str
    validation_error: float

    def __init__(self, json: dict[str, Any], numbered: bool) -> None:
        self._json = json
        self._numbered = numbered

    def __repr__(self) -> str:
        return f"<LayerEstimates {self.name!r}: validation error {self.validation_error:.3f}>"


def _is_number(name: str) -> bool:
    """Whether the library could have written it for a number: "7", but not "007"."""
    try:
        return f"{float(name):.15g}" == name
    except ValueError:
        return False


class Reliability(Result, Estimates):
    """The estimates of the best layer. Index it by name or by position for those of another."""

    best: str

    def __init__(self, pointer: int) -> None:
        super().__init__(pointer)
        self._numbered = all(map(_is_number, self._json.get("classes", ())))

    @property
    def layers(self) -> list[LayerEstimates]:
        return [LayerEstimates(layer, self._numbered) for layer in self._json["layers"]]

    def __getitem__(self, layer: str | int) -> LayerEstimates:
        if not isinstance(layer, str):
            return self.layers[layer]
        named = {each.name: each for each in self.layers}
        if layer not in named:
            raise KeyError(f"there is no layer {layer!r}; the layers are {', '.join(named)}")
        return named[layer]


def reliability(
    train: Any,
    labels: Any,
    test: Any,
    method: Literal["gp", "parzen", "lrde", "ridge"] | None = None,
    *,
    groups: Any = None,
    test_labels: Any = None,
    predictions: Any = None,
    task: Literal["classify", "multilabel", "regress"] | None = None,
    sigma: float | None = None,
    lambda_: float | None = None,
    locality: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Reliability:
    """Gives each test row a mean and a variance, and says which rows to distrust.

    Every flag of `layerwise reliability` but --out is a keyword, with the same default. What is
    left at None is chosen from the training rows.

    Args:
        train: The training rows: an array, a mapping from layer name to array, or files.
        labels: Their classes (numbers or strings) or numeric targets.
        test: The rows to estimate, with the same features or layers.
        method: By default kernel ridge regression for numeric targets, and else local RDE.
        groups: A name for each training row; those of a group are held out together.
        test_labels: The test rows' true labels, to judge the error bars by.
        predictions: A model's classes, scores or values for the test rows, to get `distrust`.
        task: "classify", "multilabel" or "regress"; by default it is told from the labels.
        sigma: The width of the kernel exp(-distance² / (2 sigma²)).
        lambda_: The noise of "gp" or "ridge", as a share of the labels' variance.
        locality: The sum of local RDE's kernel, which sets the width around each test row.
        seed: Seeds all random choices.
        threads: The most threads to use; by default the cores that the process is given.
        progress: True, False, or a function of the stage and its share done.
        **options: Any other flag of `layerwise reliability`, with `_` for `-`.
    """
    reading, report = take_reading_options(options), options.pop("report", None)
    known, beside = gather(train, {"labels": labels, "groups": groups}, reading)
    answers = {"test_labels": test_labels, "predictions": predictions}
    asked, given = gather(test, answers, reading)
    options.update(given, method=method, task=task, sigma=sigma, locality=locality)
    options.update(seed=seed, threads=threads, progress=progress, groups=beside.get("groups"))
    settings = Options({"lambda_": lambda_, **options}, arrays=answers)
    result = Reliability(_reliability.create(known, beside.get("labels"), asked, settings))
    if report:
        result.save(report)
    return result
