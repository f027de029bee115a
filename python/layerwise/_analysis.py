"""The kernel analysis of layers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._inputs import gather, take_reading_options
from ._library import HANDLE, OUT, Function
from ._options import Options
from ._progress import Progress
from ._pytorch import LayerName
from ._result import Record, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_analyze = Function("lw_analyze", HANDLE, HANDLE, HANDLE, OUT)


class Layer(Record):
    """One layer's held-out score, and the figures that explain it. A figure is None where the
    spectrum was skipped, or where related rows would flatter it."""

    name: str
    features: int
    score: float
    score_se: float
    p_value: float
    signal: bool
    dimension: float | None
    dimension_at_least: bool
    components: float | None
    noise: float | None
    estimated_error: float | None
    auc: float | None
    warnings: list[str]

    def __init__(self, json: dict[str, Any], name: str) -> None:
        self._json = json
        self.name = name

    @property
    def curve(self) -> NDArray[np.float64]:
        """The error e(d) that is left after d components, from d = 0 to the rank."""
        return np.array(self._json["curve"] or [], dtype=np.float64)

    def figures(self) -> dict[str, Any]:
        """Those of its values that are one number each."""
        return {
            key: value
            for key, value in self._json.items()
            if not isinstance(value, (str, list, dict)) and "curve" not in key
        }

    def __repr__(self) -> str:
        if not self.signal:
            return f"<Layer {self.name!r}: no signal>"
        forms = {
            "score": "score {:.3f}",
            "noise": "noise {:.3f}",
            "components": "{:.0f} components",
        }
        known = [
            form.format(x) for key, form in forms.items() if (x := self._json.get(key)) is not None
        ]
        return f"<Layer {self.name!r}: {', '.join(known)}>"


class Analysis(Result):
    """Each layer's score, noise and dimension, and the best layer. Index it by name or by position."""

    samples: int
    task: str
    metric: str
    chance: float
    held_out: str

    def __init__(self, pointer: int, names: Iterable[object] = ()) -> None:
        super().__init__(pointer)
        captured = {str(name): name for name in names if isinstance(name, LayerName)}
        self._layers = {
            layer["name"]: Layer(layer, captured.get(layer["name"], layer["name"]))
            for layer in self._json["layers"]
        }

    @property
    def layers(self) -> list[Layer]:
        return list(self._layers.values())

    @property
    def best(self) -> str | None:
        """The name of the best layer, or None where no layer has signal."""
        return None if self._json["best"] is None else self[self._json["best"]].name

    @property
    def tied(self) -> list[str]:
        """The layers that the data cannot tell from the best."""
        return [self[name].name for name in self._json["tied"]]

    def __getitem__(self, layer: str | int) -> Layer:
        if isinstance(layer, (int, np.integer)):
            return self.layers[layer]
        if layer not in self._layers:
            raise KeyError(f"there is no layer {layer!r}; the layers are {', '.join(self._layers)}")
        return self._layers[layer]

    def __contains__(self, name: object) -> bool:
        return name in self._layers

    def __iter__(self) -> Iterator[Layer]:
        return iter(self.layers)

    def __len__(self) -> int:
        return len(self._layers)

    def to_frame(self) -> DataFrame:
        """A pandas table with a row for each layer."""
        import pandas

        rows = [{k: np.nan if v is None else v for k, v in x.figures().items()} for x in self]
        return pandas.DataFrame(rows, pandas.Index(list(self._layers), name="layer"))

    def plot(self, ax: Any = None) -> Figure:
        """Draws the score, noise and components by layer, and the curves. Into `ax` it draws the
        curves alone, or the score where there are none."""
        from . import _plots

        return _plots.analysis(self._json, ax)


def analyze(
    source: Any = None,
    /,
    labels: Any = None,
    *,
    layers: Any = None,
    task: Literal["classify", "multilabel", "regress"] | None = None,
    metric: Literal["accuracy", "balanced_accuracy", "r2", "average_precision"] | None = None,
    score_only: bool | None = None,
    samples: int | Literal["all"] | None = None,
    repeats: int | None = None,
    rank: int | Literal["all"] | None = None,
    quantiles: float | Sequence[float] | None = None,
    groups: Any = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Analysis:
    """Scores every layer on held-out rows, names the best, and measures noise and dimension.

    Every flag of `layerwise analyze` is a keyword, with the same default: `refine=True`,
    `kernel="linear"`, `drop_missing=True`, `report="report.html"` and so on.

    Args:
        source: The layers: a mapping from name to array, a list of arrays, one array, or files.
            An array is NumPy's, a tensor or a data frame, with a row for each sample.
        labels: Classes (numbers or strings) or numeric targets, or "FILE[:KEY]".
        layers: A pattern that selects layers by name, or the layers if `source` is left out.
        metric: The score; by default the one that suits the labels.
        score_only: Skips the spectrum, which is most of the work.
        samples: Rows in each subsample: 2000, or all if there are fewer.
        repeats: Subsamples to average: 1, and up to 4 for layers that tie.
        rank: Components to follow: half the samples, and at most 512.
        quantiles: Kernel widths, as quantiles of the distances.
        groups: Each row's sentence, stimulus or subject. A group is held out whole.
        progress: True, False, or a function of the stage and its share done.
    """
    if source is None:
        source, layers = layers, None
    if source is None or labels is None:
        raise ArgumentError(f"the analysis needs {'layers' if source is None else 'labels'}")
    options.update(task=task, samples=samples, repeats=repeats, rank=rank, quantiles=quantiles)
    options.update(
        metric=metric, score_only=score_only, seed=seed, threads=threads, progress=progress
    )
    reading = {**take_reading_options(options), "layers": layers}
    report = options.pop("report", None)
    handle, arrays = gather(source, {"labels": labels, "groups": groups}, reading)
    if report:
        asked = options.get("measures") or []
        options["measures"] = [*([asked] if isinstance(asked, str) else asked), "report"]
    settings = Options({**options, "groups": arrays.get("groups")})
    pointer = _analyze.create(handle, arrays["labels"], settings)
    result = Analysis(pointer, source if isinstance(source, Mapping) else ())
    if report:
        result.save(report)
    return result
