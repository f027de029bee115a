"""The results as matplotlib figures. Importing this imports matplotlib."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from os.path import commonprefix
from string import digits
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ._depth import Line, depth_of

_LEGEND_ROWS = 16
_LONGEST_NAME = 24
_LEAST_SHARED = 12  # characters that are worth taking out of the names
_TICK_ROOM = 16  # points
_MOST_MARKED = 40  # layers of a line that still get a point each
_DASHES = ["-", "--", ":", "-."]
_SCORES = ["score", "gain", "test_score"]
_UNLABELLED = ["similarity_to_previous", "effective_rank", "intrinsic_dimension"]


def _literal(names: Sequence[str]) -> list[str]:
    """Names that matplotlib will not take for mathematics."""
    return [name.replace("$", r"\$") for name in names]


def _short(name: str) -> str:
    """Keeps what tells layers apart: the start, the numbers and the end."""
    if len(name) <= _LONGEST_NAME:
        return name
    head, tail = name[:6].rstrip(digits), name[-11:].lstrip(digits)
    numbers = re.findall(r"[0-9]+", name[len(head) : len(name) - len(tail)])
    return f"{head}…{'.'.join(numbers[-2:])[-5:]}…{tail}" if numbers else f"{name[:6]}…{name[-17:]}"


def _shared_ends(names: Sequence[str]) -> tuple[str, str]:
    """A long start and end that all names have, in whole words."""
    shortest = min(map(len, names))
    head = re.sub(r"[^./_: ]*$", "", commonprefix([name[: shortest - 1] for name in names]))
    tail = commonprefix([name[: len(head) : -1] for name in names])[::-1]
    tail = re.sub(r"^[^./_: ]*", "", tail)
    return (head, tail) if len(names) > 1 and len(head + tail) >= _LEAST_SHARED else ("", "")


def _name_ticks(axis: Any, names: Sequence[str]) -> None:
    """Names as many of the places 0, 1, ... as there is room for."""
    head, tail = _shared_ends(names)
    if head or tail:
        axis.set_label_text(*_literal([f"{head}*{tail}"]))
        names = [name[len(head) : len(name) - len(tail)] for name in names]
    across = axis.axis_name == "x"
    box = axis.axes.get_window_extent()
    room = max(box.width if across else box.height, 1) * 72 / axis.axes.figure.dpi
    steps = (digit * 10**power for power in range(12) for digit in [1, 2, 5])
    places = range(0, len(names), next(s for s in steps if s * room >= len(names) * _TICK_ROOM))
    shown = [_short(names[i]) for i in places]
    crowded = across and 6 * max(map(len, shown)) * len(shown) > room
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(places, _literal(shown), fontsize="small", **slant)


def _new_axes(across: int, height: float = 4.2) -> Axes:
    return plt.subplots(figsize=(6.4 if across <= 24 else 9, height), layout="constrained")[1]


def _colours(count: int) -> Any:
    """Dark for the first layer and light for the last, so that colour shows depth."""
    return plt.get_cmap("viridis")(np.linspace(0, 0.9, count))


def _column(layers: Sequence[Any], key: str) -> Any:
    return np.array([layer.get(key) for layer in layers], dtype=float)


def _legend(axes: Any, lines: Sequence[Any], names: Sequence[str]) -> None:
    columns = -(-len(names) // _LEGEND_ROWS)
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    legend = axes.legend(lines, [" "] * len(names), ncols=columns, fontsize="small", **place)
    # Set afterwards, since `legend` would leave out a name that starts with "_".
    for text, name in zip(legend.get_texts(), _literal(names)):
        text.set_text(name)


def _layer_legend(axes: Any, lines: Sequence[Any], layers: Sequence[Any]) -> None:
    """Colour shows depth, so among many layers evenly spaced ones stand for the rest."""
    step = -(-len(layers) // _LEGEND_ROWS)
    _legend(axes, lines[::step], [_short(layer["name"]) for layer in layers[::step]])


def _curves(axes: Axes, layers: Sequence[Any], best: str | None) -> None:
    lines = []
    for layer, colour in zip(layers, _colours(len(layers))):
        curve = layer["curve"][1:]
        width = 2.5 if layer["name"] == best else 1.2
        lines += axes.plot(range(1, len(curve) + 1), curve, color=colour, linewidth=width)
    axes.set(xscale="log", xlabel="kernel principal components d", ylabel="error e(d)")
    axes.set_ylim(bottom=0)
    _layer_legend(axes, lines, layers)


class _DepthPlot:
    """Lines against depth, in the making."""

    def __init__(self, result: dict[str, Any], axes: Axes | None) -> None:
        self.depth = depth_of(result)
        self.axes = axes or _new_axes(len(self.depth.names or result["layers"]))
        self.keys: dict[str, Any] = {}

    def level(self, value: float, name: str, style: str = "--") -> None:
        self.keys[name] = self.axes.axhline(value, color="grey", linestyle=style, linewidth=1)

    def line(self, line: Line, value: Any, error: Any, name: str | None, **style: Any) -> None:
        """`value` and `error` have an entry for every layer of the analysis."""
        y, spread = value[line.layers], error[line.layers]
        if np.isnan(y).all():
            return
        band: dict[str, Any] = {"color": style["color"], "alpha": 0.2, "linewidth": 0}
        if line.places is None:
            drawn = self.axes.axhline(y[0], **style)
            if np.isfinite(spread[0]):
                self.axes.axhspan(y[0] - spread[0], y[0] + spread[0], **band)
        else:
            marker = "o" if len(y) <= _MOST_MARKED else None
            [drawn] = self.axes.plot(line.places, y, marker=marker, markersize=4, **style)
            self.axes.fill_between(line.places, y - spread, y + spread, **band)
            if len(y) == 1:
                self.axes.errorbar(line.places, y, spread, color=style["color"])
        if name is not None:
            self.keys[name] = drawn

    def finish(self, label: str) -> Axes:
        self.axes.set_ylabel(label)
        if self.depth.names:
            _name_ticks(self.axes.xaxis, self.depth.names)
        else:
            self.axes.set_xlabel(self.depth.label)
        if self.keys:
            _legend(self.axes, list(self.keys.values()), list(self.keys))
        return self.axes


def _with_error(layers: Sequence[Any], key: str) -> tuple[Any, Any]:
    return _column(layers, key), _column(layers, key + ("_se" if key in _SCORES else "_sd"))


def _label(result: dict[str, Any], key: str) -> str:
    metric: str = result.get("metric", "").replace("r2", "R²")
    labels = {"score": metric, "gain": f"gain in {metric}", "test_score": f"test {metric}"}
    return labels.get(key, key).replace("_", " ")


def _add_context(plot: _DepthPlot, result: dict[str, Any]) -> None:
    """What goes with the score: the baseline, the test set and the best layer."""
    layers, lines = result["layers"], plot.depth.lines
    names, baseline = [layer["name"] for layer in layers], result.get("baseline", "")
    if baseline and baseline in plot.keys:
        plot.keys[f"baseline: {baseline}"] = plot.keys.pop(baseline)
    elif baseline and baseline in names:
        level, name = Line(baseline, [names.index(baseline)], None), f"baseline: {baseline}"
        plot.line(level, *_with_error(layers, "score"), name, color=f"C{len(lines)}")
    for k, line in enumerate(lines):
        name, colour = (f"{line.name}, test set", f"C{k}") if len(lines) > 1 else ("test set", "C2")
        plot.line(line, *_with_error(layers, "test_score"), name, color=colour, linestyle="--")
        for layer, place in zip(line.layers, line.places or []):
            if names[layer] == result["best"]:
                star: dict[str, Any] = {
                    "marker": "*",
                    "markersize": 12,
                    "linestyle": "",
                    "color": f"C{k}",
                }
                [plot.keys["best"]] = plot.axes.plot(place, layers[layer]["score"], **star)
    plot.level(result["chance"], "guessing")
    if abs(result.get("test_chance", result["chance"]) - result["chance"]) > 0.01:
        plot.level(result["test_chance"], "guessing, test set", ":")


def _task_lines(tasks: Sequence[dict[str, Any]], key: str, axes: Axes | None) -> Axes:
    plot = _DepthPlot(tasks[0], axes)
    lines, scaled = plot.depth.lines, key in ["score", "test_score"]
    for j, task in enumerate(tasks):
        value, error = _with_error(task["layers"], key)
        chance = task[key.replace("score", "chance")] if scaled else 0
        for k, line in enumerate(lines):
            name = f"{task['name']}, {line.name}" if len(lines) > 1 else task["name"]
            style = {"color": f"C{j}", "linestyle": _DASHES[k % len(_DASHES)]}
            plot.line(line, (value - chance) / (1 - chance), error / (1 - chance), name, **style)
    if key in _SCORES:
        plot.level(0, "guessing" if scaled else "no gain")
    return plot.finish("from guessing (0) to perfect (1)" if scaled else key.replace("_", " "))


def by_depth(result: dict[str, Any], key: str, axes: Axes | None) -> Axes:
    if "tasks" in result:
        return _task_lines(result["tasks"], key, axes)
    plot = _DepthPlot(result, axes)
    alone = "held out" if key == "score" and "test_samples" in result else None
    for k, line in enumerate(plot.depth.lines):
        name = line.name if len(plot.depth.lines) > 1 else alone
        plot.line(line, *_with_error(result["layers"], key), name, color=f"C{k}")
    if key == "score":
        _add_context(plot, result)
    elif key == "gain":
        plot.level(0, "no gain")
    elif key == "test_score":
        plot.level(result["test_chance"], "guessing")
    elif np.nanmin([0, *_column(result["layers"], key)]) == 0:
        plot.axes.update_datalim([(0, 0)], updatex=False)
        plot.axes.autoscale_view()
        plot.axes.set_ylim(bottom=0)
    return plot.finish(_label(result, key))


def task_map(tasks: dict[str, dict[str, Any]], axes: Axes | None) -> Axes:
    shares = []
    for task in tasks.values():
        lead = _column(task["layers"], "score") - task["chance"]
        lead[(_column(task["layers"], "signal") == 0) | (lead <= 0)] = np.nan
        shares.append(lead / np.nanmax([1e-300, *lead]))
    names = [layer["name"] for layer in task["layers"]]
    axes = axes or _new_axes(len(names), min(2.2 + 0.3 * len(tasks), 9))
    least = np.floor(10 * np.nanmin([0.9, *np.ravel(shares)])) / 10
    colours = plt.get_cmap("viridis").with_extremes(bad="0.9")
    image = axes.imshow(shares, colours, aspect="auto", vmin=least, vmax=1, interpolation="none")
    axes.figure.colorbar(image, ax=axes, label="share of the best lead\nover guessing")
    _name_ticks(axes.xaxis, names)
    _name_ticks(axes.yaxis, list(tasks))
    return axes


def targets(layers: Sequence[Any], axes: Axes | None) -> Axes:
    axes = axes or _new_axes(0)
    lines = []
    for layer, colour in zip(layers, _colours(len(layers))):
        scores = -np.sort(-np.array(layer["target_scores"], dtype=float))
        lines += axes.plot(range(1, len(scores) + 1), scores, color=colour)
    axes.set(xscale="log", xlabel="targets, from the best predicted", ylabel="R²")
    _layer_legend(axes, lines, layers)
    return axes


def _panels(result: dict[str, Any]) -> list[Callable[[Axes], object]]:
    """The last is the one to draw where there is room for one."""
    if "tasks" in result:
        tasks = {task["name"]: task for task in result["tasks"]}
        return [partial(by_depth, result, "score"), partial(task_map, tasks)]
    layers = result["layers"]
    curved = [layer for layer in layers if layer.get("curve")]
    keys = ["score"] + ["noise", "components"] * bool(curved) + _UNLABELLED
    panels: list[Callable[[Axes], object]] = [
        partial(by_depth, result, key) for key in keys if np.isfinite(_column(layers, key)).any()
    ]
    return panels + [partial(_curves, layers=curved, best=result["best"])] * bool(curved)


def analysis(result: dict[str, Any], axes: Any) -> Figure:
    panels, places = _panels(result), [axes]
    if axes is None:
        rows, columns = (2, 2) if len(panels) == 4 else (1, max(len(panels), 1))
        size = (6 * columns, 4 * rows)
        grid = plt.subplots(rows, columns, figsize=size, layout="constrained", squeeze=False)[1]
        places = list(grid.flat)
    for draw, place in zip(panels[-len(places) :], places):
        draw(place)
    figure: Figure = places[0].figure
    return figure


def matrix(
    values: Any, rows: Sequence[str], columns: Sequence[str], title: str, axes: Any
) -> Figure:
    if axes is None:
        _, axes = plt.subplots(figsize=(6.5, 5.5), layout="constrained")
    image = axes.imshow(values, vmin=0, vmax=None if title == "similarity" else 1)
    _name_ticks(axes.xaxis, columns)
    _name_ticks(axes.yaxis, rows)
    figure: Figure = axes.figure
    figure.colorbar(image, ax=axes, label=title)
    return figure


def rsa(result: dict[str, Any], axes: Axes | None) -> Axes:
    key = "rsa_mean" if result.get("rsa_mean") else "rsa"
    value, low, high = (
        np.array(result[key + end], dtype=float).ravel() for end in ["", "_low", "_high"]
    )
    axes = axes or _new_axes(len(value))
    axes.bar(range(len(value)), value, yerr=np.maximum([value - low, high - value], 0))
    ceiling = result.get("noise_ceiling")
    if ceiling and ceiling["lower"] is not None:
        ends = ceiling["lower"], ceiling["upper"]
        axes.axhspan(*ends, color="grey", alpha=0.25, linewidth=0, label="noise ceiling")
        axes.legend(frameon=False)
    axes.use_sticky_edges = False
    axes.set_ylim(bottom=min(0, 1.1 * np.nanmin([0, *low])))
    axes.set_ylabel("RSA (Spearman's correlation)")
    _name_ticks(axes.xaxis, result["rows"])
    return axes


def history(rows: Sequence[dict[str, Any]], keys: Sequence[str]) -> Figure:
    names = list(dict.fromkeys(row["layer"] for row in rows))
    size = (5 * len(keys) + 1.5, 4)
    figure, panels = plt.subplots(1, len(keys), figsize=size, layout="constrained", squeeze=False)
    for axes, key in zip(panels[0], keys):
        lines = []
        for name, colour in zip(names, _colours(len(names))):
            own = [row for row in rows if row["layer"] == name]
            lines += axes.plot(_column(own, "step"), _column(own, key), ".-", color=colour)
        axes.set(xlabel="step", ylabel=key.replace("_", " "))
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(axes, lines, names)
    return figure
