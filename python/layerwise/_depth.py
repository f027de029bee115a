"""Where the layers of an analysis lie along a figure's horizontal axis, as in the report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

_MOST_MODELS = 10  # more could not be told apart by colour


@dataclass
class Line:
    """The layers that one line joins: those of a model, or the slices of an array."""

    name: str
    layers: list[int]  # positions in the analysis
    places: list[float] | None  # None for one layer that is drawn across the whole axis


@dataclass
class Depth:
    lines: list[Line]
    names: list[str] | None = None  # of the places 0, 1, ...
    label: str = ""  # of an axis of numbers


def _of_slices(names: list[str], arrays: list[dict[str, Any]]) -> Depth:
    rest = {name: i for i, name in enumerate(names)}
    lines = [
        Line(array["array"], [rest.pop(name) for name in array["layers"]], array["indices"])
        for array in arrays
        if array["layers"]
    ]
    lines += [Line(name, [i], None) for name, i in rest.items()]
    return Depth(lines, label=f"index along axis {arrays[0]['axis']}")


def _of_models(names: list[str]) -> Depth:
    models: dict[str, dict[str, int]] = {}
    for i, name in enumerate(names):
        model, _, own = name.rpartition("/")
        models.setdefault(model, {})[own] = i
    axis = max(([*own] for own in models.values()), key=len)
    named = all([n for n in axis if n in own] == [*own] for own in models.values() if len(own) > 1)
    lines = []
    for model, layers in models.items():
        positions = list(layers.values())
        if len(layers) == 1:
            lines.append(Line(names[positions[0]], positions, None))
        else:
            last = len(layers) - 1
            places = [axis.index(own) if named else k / last for k, own in enumerate(layers)]
            lines.append(Line(model, positions, places))
    return Depth(lines, axis) if named else Depth(lines, label="relative depth")


def has_models(result: dict[str, Any]) -> bool:
    """Names such as conv1/output and conv2/output make a model of each layer, which is none."""
    return 1 < len(result.get("models", [])) < len(result["layers"])


def depth_of(result: dict[str, Any]) -> Depth:
    """Slices lie at their indices. Models share an axis of names if the deepest has the names of
    all, and otherwise each runs from 0 to 1."""
    names = [layer["name"] for layer in result["layers"]]
    arrays = result.get("layer_axis", [])
    if sum(len(array["layers"]) for array in arrays) > 1:
        return _of_slices(names, arrays)
    if has_models(result) and len(result["models"]) <= _MOST_MODELS:
        return _of_models(names)
    return Depth([Line("", list(range(len(names))), list(range(len(names))))], names)
