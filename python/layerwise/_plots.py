"""The results as matplotlib figures. Importing this imports matplotlib."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_LEGEND_ROWS = 16
_LONGEST_NAME = 24
_TICK_ROOM = 14  # points


def _literal(names: Sequence[str]) -> list[str]:
    """Names that matplotlib will not take for mathematics."""
    return [name.replace("$", r"\$") for name in names]


def _short(name: str) -> str:
    """Keeps what tells layers apart: the first number, and the end."""
    if len(name) > _LONGEST_NAME and (number := re.search(r"[._/\[]\d", name)):
        name = "…" + name[min(number.start() + 1, len(name) - _LONGEST_NAME + 1) :]
    head = _LONGEST_NAME // 3
    return name if len(name) <= _LONGEST_NAME else f"{name[:head]}…{name[head + 1 - _LONGEST_NAME :]}"


def _name_ticks(axis: Any, names: Sequence[str]) -> None:
    """Names as many of the places 0, 1, ... as there is room for."""
    across = axis.axis_name == "x"
    box = axis.axes.get_window_extent()
    room = (box.width if across else box.height) * 72 / axis.axes.figure.dpi
    places = range(0, len(names), max(1, int(np.ceil(len(names) * _TICK_ROOM / room))))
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


def _curves(axes: Any, layers: Sequence[Any], best: str | None) -> None:
    lines = []
    for layer, colour in zip(layers, _colours(len(layers))):
        curve = layer["curve"][1:]
        width = 2.5 if layer["name"] == best else 1.2
        lines += axes.plot(range(1, len(curve) + 1), curve, color=colour, linewidth=width)
    axes.set(xscale="log", xlabel="kernel principal components d", ylabel="error e(d)")
    axes.set_ylim(bottom=0)
    _legend(axes, lines, [layer["name"] for layer in layers])


def _name_layers(axes: Any, layers: Sequence[Any], best: str | None) -> None:
    names = [layer["name"] for layer in layers]
    if best is not None:
        axes.axvline(names.index(best), color="grey", linestyle=":", label="best")
    axes.set_xticks(range(len(names)), _literal(names), rotation=45, ha="right", fontsize="small")
    axes.legend(frameon=False)


def _by_layer(axes: Any, layers: Sequence[Any], keys: Sequence[str], best: str | None) -> None:
    for key in keys:
        spread = np.nan_to_num(_column(layers, f"{key}_sd"))
        label = key.replace("_", " ")
        axes.errorbar(range(len(layers)), _column(layers, key), spread, marker="o", label=label)
    axes.set_ylim(bottom=0)
    _name_layers(axes, layers, best)


def _scores(axes: Any, result: dict[str, Any]) -> None:
    layers = result["layers"]
    places, score, error = range(len(layers)), _column(layers, "score"), _column(layers, "score_se")
    axes.fill_between(places, score - error, score + error, alpha=0.25, linewidth=0)
    axes.plot(places, score, marker="o")
    axes.axhline(result["chance"], color="grey", linestyle="--", label="guessing")
    axes.set_ylabel(result["metric"].replace("_", " ").replace("r2", "R²"))
    _name_layers(axes, layers, result["best"])


def analysis(result: dict[str, Any], axes: Any) -> Figure:
    layers, best = result["layers"], result["best"]
    curved = [layer for layer in layers if layer["curve"]]
    panels: list[Callable[[Any], None]] = []
    if "metric" in result:  # a stored analysis may have no score
        panels.append(lambda at: _scores(at, result))
    if curved:
        panels.append(lambda at: _by_layer(at, layers, ["noise", "estimated_error"], best))
        panels.append(lambda at: _by_layer(at, layers, ["components"], best))
        panels.append(lambda at: _curves(at, curved, best))
    places = [axes]
    if axes is None:
        size = (4.5 * len(panels) + 1, 4.2)
        places = [
            *plt.subplots(1, len(panels), figsize=size, layout="constrained", squeeze=False)[1][0]
        ]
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
