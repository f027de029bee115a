"""The arrays of a batch, laid out flat so that rows and positions can be taken from all at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import PackedSequence

Path = tuple[Any, ...]  # the keys and indices that lead to an array; the first says what it is for
ARGUMENTS, KEYWORDS, WHOLE, BESIDE, OWN = "arguments", "keywords", "whole", "beside", "own"


def is_array(value: object) -> bool:
    return isinstance(value, (torch.Tensor, np.ndarray))


def _is_column(value: object) -> bool:
    """Whether it is a list of texts or numbers."""
    return isinstance(value, (list, tuple)) and bool(value) and all(map(np.isscalar, value))


def _is_ragged(value: object) -> bool:
    """Whether it is a list of sequences of several lengths, which the model pads itself."""
    if not isinstance(value, (list, tuple)) or not all(
        torch.is_tensor(x) and x.ndim for x in value
    ):
        return False
    kinds, lengths = {(x.dtype, x.shape[1:]) for x in value}, {len(x) for x in value}
    return len(kinds) == 1 and len(lengths) > 1 and not hasattr(value, "_fields")


def _each(leaf: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(leaf, (list, tuple)):
        return type(leaf)(change(item) if is_array(item) else item for item in leaf)
    return change(leaf)


def _walk(value: Any, change: Callable[[Path, Any], Any], path: Path = ()) -> Any:
    if is_array(value) or _is_column(value) or (len(path) > 1 and _is_ragged(value)):
        return change(path, value)
    if isinstance(value, Mapping):
        return {key: _walk(item, change, (*path, key)) for key, item in value.items()}
    if not isinstance(value, (tuple, list)) or isinstance(value, PackedSequence):
        return value
    keys = getattr(value, "_fields", range(len(value)))
    items = [_walk(item, change, (*path, key)) for key, item in zip(keys, value)]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)


def map_arrays(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to the tensors and arrays within, at any depth."""
    return _walk(value, lambda _, leaf: _each(leaf, change))


def arrays_in(value: Any) -> list[Any]:
    found: list[Any] = []
    map_arrays(value, found.append)
    return found


def name_of(path: Path) -> str:
    """The key or parameter that an array goes by, or "" in a plain tuple."""
    return next((key for key in path[:0:-1] if isinstance(key, str)), "")


def leaves_of(tree: Any) -> dict[Path, Any]:
    leaves: dict[Path, Any] = {}
    _walk(tree, leaves.__setitem__)
    return leaves


def shape_of(leaf: Any) -> tuple[int, ...]:
    return tuple(leaf.shape) if is_array(leaf) else (len(leaf),)


@dataclass(frozen=True)
class Inputs:
    """A batch or a part of one. Here every array that has rows has them first."""

    tree: Any
    leaves: dict[Path, Any]
    row_axes: dict[Path, int]  # where the model wants the rows, for the arrays that have them
    rows: int

    @classmethod
    def of(cls, tree: Any, rows: int, row_axes: Mapping[Path, int]) -> Inputs:
        leaves = leaves_of(tree)
        axes = {p: a for p, a in row_axes.items() if shape_of(leaves[p])[a : a + 1] == (rows,)}
        leaves.update({path: leaves[path].swapaxes(0, 1) for path, axis in axes.items() if axis})
        return cls(tree, leaves, axes, rows)

    def tensors(self) -> dict[Path, torch.Tensor]:
        """The batch's own tensors that have rows."""
        return {
            path: leaf
            for path, leaf in self.leaves.items()
            if path in self.row_axes and path[0] != OWN and torch.is_tensor(leaf)
        }

    def shortest_rows(self) -> set[int]:
        """In each list of texts or of sequences, the row that the model would pad most."""
        columns = [self.leaves[p] for p in self.row_axes if not is_array(self.leaves[p])]
        sized = [column for column in columns if isinstance(column[0], Sized)]
        return {int(np.argmin([len(item) for item in column])) for column in sized}

    def changed(self, leaves: Mapping[Path, Any]) -> Inputs:
        """With these arrays in place of the old. A new one must have rows."""
        added = {path: 0 for path in leaves if path not in self.leaves}
        return replace(self, leaves={**self.leaves, **leaves}, row_axes={**self.row_axes, **added})

    def take(self, rows: Sequence[int]) -> Inputs:
        def taken(leaf: Any) -> Any:
            return leaf[list(rows)] if is_array(leaf) else type(leaf)(leaf[row] for row in rows)

        leaves = {path: taken(self.leaves[path]) for path in self.row_axes}
        return replace(self, leaves={**self.leaves, **leaves}, rows=len(rows))

    def build(self, place: Callable[[torch.Tensor], torch.Tensor]) -> Any:
        """The tree again, for the model, with `place` applied to each of its tensors."""

        def leaf_at(path: Path, _: Any) -> Any:
            leaf = self.leaves[path]
            leaf = leaf.swapaxes(0, 1) if self.row_axes.get(path) else leaf
            if path[0] == BESIDE:
                return leaf
            return _each(leaf, lambda array: place(array) if torch.is_tensor(array) else array)

        return _walk(self.tree, leaf_at)
