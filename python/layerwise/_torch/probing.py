"""Which axis holds the samples, in a batch with as many samples as positions.

The model runs once more without the batch's last row, and the axis that shrinks is theirs.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import torch
from torch import nn

from .batches import Batch, map_arrays
from .pooling import main_tensor


def _shape(output: Any) -> tuple[int, ...]:
    tensor = main_tensor(output)
    return tuple(tensor.shape) if torch.is_tensor(tensor) and not tensor.is_nested else ()


class Probe:
    """Watches a pass over the shorter `batch`."""

    def __init__(self, whole: Batch) -> None:
        self._rows = whole.rows
        self.batch = replace(
            whole,
            whole=map_arrays(whole.whole, self._shorten),
            arguments=map_arrays(whole.arguments, self._shorten),
            keywords=map_arrays(whole.keywords, self._shorten),
        )
        # Of a square input we may have cut a position instead, if the loader puts time first.
        self._is_square = _shape(whole.main_input)[:2] == (self._rows, self._rows)
        self._cut_position = False
        self._shrunk: dict[str, int | None] = {}

    def _shorten(self, array: Any) -> Any:
        if array.shape[:1] == (self._rows,):
            return array[:-1]
        return array[:, :-1] if array.shape[1:2] == (self._rows,) else array

    def _shrunk_axis(self, output: Any) -> int | None:
        axes = {(self._rows - 1, self._rows): 0, (self._rows, self._rows - 1): 1}
        return next((axis for start, axis in axes.items() if _shape(output)[:2] == start), None)

    def see_layer(self, name: str, output: Any) -> None:
        self._shrunk[name] = self._shrunk_axis(output)

    def see_module(self, module: nn.Module, output: Any) -> None:
        if hasattr(module, "batch_first") and (axis := self._shrunk_axis(output)) is not None:
            self._cut_position = axis == (1 if module.batch_first else 0)

    def see_result(self, output: Any) -> None:
        """One prediction a sample is better evidence than what a module was told."""
        shape, lengths = _shape(output), (self._rows - 1, self._rows)
        if len(shape) in (1, 2) and shape[0] in lengths and not set(shape[1:]) & set(lengths):
            self._cut_position = shape[0] == self._rows

    def sample_axis(self, name: str) -> int | None:
        axis = self._shrunk.get(name)
        return 1 - axis if axis is not None and self._is_square and self._cut_position else axis
