"""What captured layers and labels remember, and how that reaches the analysis and its result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import name_in_model
from ._errors import ArgumentError

A_FUNCTION = "function"  # stands for the user's pooling in a saved result


class LayerName(str):
    """A name that remembers how its layer was captured, so that `embed` does the same."""

    layer: str  # without the pooling that the name has where there were several
    pool: Any
    rows: Any
    groups: NDArray[Any] | None = None  # the sequence of each row, where rows are tokens

    def __new__(
        cls, text: str, layer: str | None = None, pool: Any = "auto", rows: str = "samples"
    ) -> LayerName:
        name = super().__new__(cls, text)
        name.layer, name.pool, name.rows = str(layer or text), pool, rows
        return name

    def record(self) -> dict[str, Any]:
        pool = A_FUNCTION if callable(self.pool) else self.pool
        return {"layer": self.layer, "pool": pool, "rows": self.rows}


def recall(records: Any) -> dict[str, LayerName]:
    """The names that a stored result has under "capture"."""
    keys = ("layer", "pool", "rows")
    return {
        name: LayerName(name, **{key: record[key] for key in keys if key in record})
        for name, record in (records.items() if isinstance(records, Mapping) else ())
        if isinstance(record, Mapping)
    }


def _captured(layers: Any) -> Iterator[tuple[str, LayerName, Any]]:
    """Each captured layer of one model or several, after the name that the analysis gives it."""
    for name, layer in layers.items() if isinstance(layers, Mapping) else ():
        if isinstance(layer, Mapping):
            yield from ((name_in_model(name, key), key, x) for _, key, x in _captured(layer))
        elif isinstance(name, LayerName):
            yield str(name), name, layer


def names_of(layers: Any) -> list[LayerName]:
    """The names of the captured layers, for a result. They do not keep the groups alive."""
    return [
        LayerName(text, name.layer, name.pool, name.rows) for text, name, _ in _captured(layers)
    ]


class TokenLabels(np.ndarray):
    """Labels with `groups`, the sequence of each. Taking rows of them takes those of `groups`."""

    groups: NDArray[Any] | None = None

    def __getitem__(self, index: Any) -> Any:
        taken = super().__getitem__(index)
        if isinstance(taken, TokenLabels) and self.groups is not None:
            rows = index[0] if isinstance(index, tuple) and index else index
            if isinstance(rows, slice) or np.ndim(rows) == 1:
                taken.groups = self.groups[rows]
        return taken

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the labels is a plain array, or a number."""
        return np.asarray(array)[()]

    def __reduce__(self) -> Any:
        return _token_labels, (np.asarray(self), self.groups)


def _token_labels(labels: NDArray[Any], groups: NDArray[Any] | None) -> TokenLabels:
    grouped = labels.view(TokenLabels)
    grouped.groups = groups
    return grouped


def with_groups(names: Iterable[Any], labels: Any, groups: NDArray[Any]) -> TokenLabels | None:
    """The names get the groups too, since the analysis may be given other labels."""
    for name in names:
        name.groups = groups
    return None if labels is None else _token_labels(labels, groups)


def groups_of(layers: Any, labels: Any) -> NDArray[Any] | None:
    """The sequences of rows that were captured as tokens."""
    for task in labels.values() if isinstance(labels, Mapping) else [labels]:
        if isinstance(task, TokenLabels) and task.groups is not None:
            return task.groups
    for _, name, layer in _captured(layers):
        if name.groups is not None:
            if len(layer) != len(name.groups):
                raise ArgumentError(
                    f"layer {name!r} was captured with {len(name.groups)} tokens and now has "
                    f"{len(layer)}; pass the sequence of each as `groups`"
                )
            return name.groups
    return None
