"""The kernel analysis of layers."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._arrays import Layers
from ._captured import LayerName, groups_of, names_of, recall
from ._depth import has_models
from ._errors import ArgumentError
from ._inputs import gather_tasks, take_reading_options
from ._library import HANDLE, OUT, Function
from ._options import Options
from ._progress import Progress
from ._result import Record, Result, restore

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_analyze = Function("lw_analyze_tasks", HANDLE, HANDLE, HANDLE, HANDLE, HANDLE, OUT)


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
        if self._json.get("signal") is False:
            return f"<Layer {self.name!r}: no signal>"
        forms = {
            "score": "score {:.3f}",
            "noise": "noise {:.3f}",
            "components": "{:.0f} components",
            "effective_rank": "effective rank {:.1f}",
            "intrinsic_dimension": "intrinsic dimension {:.1f}",
        }
        known = [
            form.format(x) for key, form in forms.items() if (x := self._json.get(key)) is not None
        ]
        return f"<Layer {self.name!r}: {', '.join(known)}>"


class Analysis(Result):
    """Each layer's score, noise and dimension, and the best layer. Index it by name or position.

    With several tasks, each has an analysis of its own in `tasks`.
    """

    samples: int
    task: str
    metric: str
    chance: float
    held_out: str

    def __init__(self, pointer: int, names: Iterable[object] = (), task: str = "labels") -> None:
        super().__init__(pointer)
        self._captured = {str(name): name for name in names if isinstance(name, LayerName)}
        self._task = task
        if self._captured:
            self._extend(capture={key: name.record() for key, name in self._captured.items()})
        else:
            self._captured = recall(self._json.get("capture"))

    def _of_one_task(self, key: str) -> Any:
        if "tasks" not in self._json:
            return self._json[key]
        first, *others = self.tasks
        raise ArgumentError(
            f"this analysis has the tasks {', '.join([first, *others])}; "
            f"choose one, as in result.tasks[{first!r}]"
        )

    @cached_property
    def _layers(self) -> dict[str, Layer]:
        return {
            layer["name"]: Layer(layer, self._captured.get(layer["name"], layer["name"]))
            for layer in self._of_one_task("layers")
        }

    def _restore_task(self, task: dict[str, Any]) -> Analysis:
        prefix = f"{task['name']}/"
        arrays = {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}
        borrowed = Layers(arrays)
        pointer = restore("analysis", json.dumps(task).encode(), borrowed)
        analysis = Analysis(pointer, self._captured.values(), task["name"])
        analysis._borrowed = borrowed
        return analysis

    @cached_property
    def _tasks(self) -> dict[str, Analysis]:
        return {task["name"]: self._restore_task(task) for task in self._json["tasks"]}

    @property
    def tasks(self) -> dict[str, Analysis]:
        """Each task's own analysis, by name. With one task, that is this one."""
        return dict(self._tasks) if "tasks" in self._json else {self._task: self}

    @property
    def layers(self) -> list[Layer]:
        return list(self._layers.values())

    @property
    def best(self) -> str | None:
        """The name of the best layer, or None where no layer has signal."""
        best = self._of_one_task("best")
        return None if best is None else self[best].name

    @property
    def tied(self) -> list[str]:
        """The layers that the data cannot tell from the best."""
        return [self[name].name for name in self._of_one_task("tied")]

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
        return len(next(iter(self.tasks.values()))._layers)

    def _layer_rows(self) -> dict[str, dict[str, Any]]:
        rows = {
            name: {key: np.nan if x is None else x for key, x in layer.figures().items()}
            for name, layer in self._layers.items()
        }
        if has_models(self._json):
            rows = {name: {"model": name.rpartition("/")[0], **row} for name, row in rows.items()}
        for array in self._json.get("layer_axis", []):
            for name, index in zip(array["layers"], array["indices"]):
                rows[name] = {"array": array["array"], "position": index, **rows[name]}
        return rows

    def _target_frame(self) -> DataFrame:
        import pandas

        layers = self._json["layers"]
        scores, penalties = (
            np.array([layer[key] for layer in layers], dtype=float)
            for key in ["target_scores", "target_penalties"]
        )
        best = np.array(self._json["target_best"], dtype=float) == np.arange(len(layers))[:, None]
        names = self._json.get("target_names") or range(scores.shape[1])
        index = pandas.MultiIndex.from_product([[*self._layers], names], names=["layer", "target"])
        columns = {"score": scores.ravel(), "penalty": penalties.ravel(), "best": best.ravel()}
        return pandas.DataFrame(columns, index)

    def _check_targets(self) -> None:
        self._of_one_task("layers")
        if "target_best" not in self._json:
            raise ArgumentError("this needs labels of several numeric targets")

    def to_frame(self, rows: Literal["layers", "targets"] = "layers") -> DataFrame:
        """A pandas table with a row for each layer, or for each task and layer.

        With "targets" it has a row for each layer and numeric target.

        Args:
            rows: "layers" or "targets".
        """
        import pandas

        if rows == "targets":
            self._check_targets()
            return self._target_frame()
        if rows != "layers":
            raise ArgumentError(f"the rows are 'layers' or 'targets', not {rows!r}")
        if "tasks" in self._json:
            frames = {
                name: task.to_frame().assign(metric=task.metric, chance=task.chance)
                for name, task in self.tasks.items()
            }
            return pandas.concat(frames, names=["task"])
        table = self._layer_rows()
        return pandas.DataFrame(list(table.values()), pandas.Index(list(table), name="layer"))

    def plot(self, ax: Any = None) -> Figure:
        """Draws the main figures. `ax` gets only the last: the curves, if there are any.

        Args:
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        return _plots.analysis(self._json, ax)

    def plot_depth(self, figure: str = "score", ax: Axes | None = None) -> Axes:
        """Draws one of the layers' figures against depth, with a line for each model or task.

        The score comes with its standard error, guessing, the baseline and the test set's score.

        Args:
            figure: "score", "gain", "noise" or any other number of a layer.
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        known = [*dict.fromkeys(k for task in self.tasks.values() for k in task[0].figures())]
        if figure not in known:
            raise ArgumentError(f"the layers have no {figure!r}; they have {', '.join(known)}")
        return _plots.by_depth(self._json, figure, ax)

    def plot_tasks(self, ax: Axes | None = None) -> Axes:
        """Draws a heat map of tasks by layers: each lead over guessing, as a share of the best.

        Args:
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        tasks = {name: task._json for name, task in self.tasks.items()}
        if any("metric" not in task for task in tasks.values()):
            raise ArgumentError("this needs an analysis with labels")
        return _plots.task_map(tasks, ax)

    def plot_targets(self, ax: Axes | None = None) -> Axes:
        """Draws each layer's scores of the numeric targets, from the best predicted.

        Args:
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        self._check_targets()
        return _plots.targets(self._json["layers"], ax)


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
    baseline: str | None = None,
    test: Any = None,
    test_labels: Any = None,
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
            An array is NumPy's, a tensor or a data frame, with a row for each sample. A mapping
            of such mappings holds several models, whose layers are named "MODEL/LAYER".
        labels: Classes (numbers or strings) or numeric targets, or "FILE[:KEY]". A mapping or a
            data frame holds several tasks. Without labels, the layers are only described.
        layers: A pattern that selects layers by name, or the layers if `source` is left out.
        task: "classify", "multilabel" or "regress"; by default it is told from the labels.
        metric: The score; by default the one that suits the labels.
        score_only: Skips the spectrum, which is most of the work.
        samples: Rows in each subsample: 2000, or all if there are fewer.
        repeats: Subsamples to average: 1, and up to 4 for layers that tie.
        rank: Components to follow: half the samples, and at most 512.
        quantiles: Kernel widths, as quantiles of the distances.
        groups: Each row's sentence, stimulus or subject. A group is held out whole.
        baseline: A layer or a model; each layer's `gain` is over it.
        test: The same layers for other rows, on which a fit to `source` gets its `test_score`.
        test_labels: Their labels, in the form of `labels`.
        seed: Seeds all random choices.
        threads: The most threads to use; by default the cores that the process is given.
        progress: True, False, or a function of the stage and its share done.
        **options: Any other flag of `layerwise analyze`, with `_` for `-`.
    """
    if source is None:
        source, layers = layers, None
    if source is None:
        raise ArgumentError("the analysis needs layers")
    if (test is None) != (test_labels is None):
        raise ArgumentError("give `test` and `test_labels` together")
    options.update(task=task, samples=samples, repeats=repeats, rank=rank, quantiles=quantiles)
    options.update(metric=metric, score_only=score_only, baseline=baseline)
    options.update(seed=seed, threads=threads, progress=progress)
    reading = {**take_reading_options(options), "layers": layers}
    report = options.pop("report", None)
    if report and labels is not None:
        asked = options.get("measures") or []
        options["measures"] = [*([asked] if isinstance(asked, str) else asked), "report"]
    groups = groups_of(source, labels) if groups is None else groups
    handle, tasks, options["groups"] = gather_tasks(source, labels, groups, task, reading)
    test_set: tuple[object, object] = (None, None)
    if test is not None:
        test_handle, test_tasks, _ = gather_tasks(test, test_labels, None, task, reading)
        test_set = (test_handle, Layers(test_tasks))
    pointer = _analyze.create(handle, Layers(tasks), *test_set, Options(options))
    result = Analysis(pointer, names_of(source), next(iter(tasks), "labels"))
    if report:
        result.save(report)
    return result
