"""From a module's output to one row of features for each sample."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from .._errors import ArgumentError

_WORDS = ("auto", "mean", "max", "first", "last", "grid", "none")
_MAIN_KEYS = ("last_hidden_state", "out", "output", "hidden", "features", "x", "logits")
_GRID = 2
# "auto" gives a map the finest grid that stays within this many features. A plain mean would leave
# early layers, which have few channels, far fewer features than late ones, and so favour the late.
_FEATURE_BUDGET = 1024
_AVERAGES = {2: functional.adaptive_avg_pool2d, 3: functional.adaptive_avg_pool3d}


class Unusable(Exception):
    """Says why an output gives no row for each sample."""


def check(pool: Any) -> None:
    if not (callable(pool) or pool in _WORDS or (type(pool) is int and pool > 0)):
        raise ArgumentError(
            f"`pool` takes one of {', '.join(_WORDS)}, a grid's side or a function, not {pool!r}"
        )


def main_tensor(output: Any) -> Any:
    """The tensor that an output is, or the one of a tuple or dict that carries the features."""
    if isinstance(output, PackedSequence):
        return output
    if isinstance(output, torch.Tensor):
        return output if output.ndim > 0 else None
    if not isinstance(output, Mapping) and dataclasses.is_dataclass(output):
        output = {f.name: getattr(output, f.name) for f in dataclasses.fields(output)}
    if isinstance(output, Mapping):
        output = [*(output[key] for key in _MAIN_KEYS if key in output), *output.values()]
    if not isinstance(output, (tuple, list)):
        return None
    found = [tensor for tensor in map(main_tensor, output) if tensor is not None]
    return next((t for t in found if t.data.is_floating_point()), found[0] if found else None)


@dataclasses.dataclass
class Clues:
    """A shape does not say which axis is which, but the modules that ran last do."""

    width: int = 0
    channels_first: bool | None = None
    batch_first: bool = True

    def notice(self, module: nn.Module) -> None:
        self.batch_first = getattr(module, "batch_first", self.batch_first)
        for attribute in ("out_channels", "num_features", "num_channels"):
            if isinstance(width := getattr(module, attribute, None), int):
                self.width, self.channels_first = width, True
        for attribute in ("out_features", "embedding_dim", "embed_dim", "hidden_size", "nf"):
            if isinstance(width := getattr(module, attribute, None), int):
                self.width, self.channels_first = width, False
        if isinstance(module, nn.RNNBase):
            self.width = (module.proj_size or module.hidden_size) * (1 + module.bidirectional)

    def has_channels_first(self, shape: torch.Size) -> bool:
        if (shape[1] == self.width) != (shape[-1] == self.width):
            return bool(shape[1] == self.width)
        return len(shape) > 3 if self.channels_first is None else self.channels_first


def _unpack(tensor: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """A packed or nested sequence as a padded one, with its mask."""
    if isinstance(tensor, PackedSequence):
        padded, lengths = pad_packed_sequence(tensor, batch_first=True)
    else:
        lengths = torch.tensor([len(row) for row in tensor.unbind()])
        padded = tensor.to_padded_tensor(0.0)
    return padded, torch.arange(padded.shape[1]) < lengths[:, None]


def _pool_tokens(tokens: torch.Tensor, mask: torch.Tensor | None, pool: Any) -> torch.Tensor:
    """`tokens` is rows by positions by features."""
    if mask is None:
        mask = torch.ones(tokens.shape[:2], dtype=torch.bool, device=tokens.device)
    if pool == "max":
        return (
            tokens.masked_fill(~mask[..., None], -torch.inf).amax(1).nan_to_num(torch.nan, None, 0)
        )
    # Filled and not multiplied, since attention may leave NaN on padding.
    tokens = tokens.masked_fill(~mask[..., None], 0)
    if pool == "none":
        return tokens
    rank, length = mask.cumsum(1) - 1, mask.sum(1, keepdim=True)
    if pool in ("first", "last"):
        members = (rank == (0 if pool == "first" else length - 1))[:, None]
    else:
        parts = {"auto": 1, "mean": 1, "grid": _GRID}.get(pool, pool)
        part = torch.arange(parts, device=tokens.device)[None, :, None]
        rank, length = rank[:, None], length[:, None]
        members = ((rank + 1) * parts > part * length) & (rank * parts < (part + 1) * length)
    weights = (members & mask[:, None]).to(tokens.dtype)
    sums = [(tokens * weight[..., None]).sum(1) for weight in weights.unbind(1)]
    return torch.stack(sums, 1) / weights.sum(2, keepdim=True).clamp(min=1)


class Pooler:
    """Pools one layer. The first batch settles its axes and its grid."""

    def __init__(self, name: str, pool: Any) -> None:
        self._name, self._pool = name, pool
        self.sample_axis: int | None = None
        self.guessed_axis: int | None = None  # where the shape fitted either way
        self._ndim = 0
        self._channels_first: bool | None = None
        self._grid: list[int] = []

    def __call__(self, output: Any, rows: int, mask: Any, clues: Clues) -> torch.Tensor:
        """Rows by features, on the CPU, in memory that no later in-place operation touches."""
        tensor = output if rows == 1 and torch.is_tensor(output) else main_tensor(output)
        if tensor is None:
            raise Unusable(f"returns {type(output).__name__}, with no tensor of samples in it")
        if isinstance(tensor, PackedSequence) or tensor.is_nested:
            tensor, mask = _unpack(tensor)
            self.sample_axis, self._channels_first = 0, False
        tensor = self._samples_first(tensor.detach(), rows, clues)
        tensor = tensor.dequantize() if tensor.is_quantized else tensor
        tensor = torch.view_as_real(tensor).flatten(-2) if tensor.is_complex() else tensor
        tensor = tensor if tensor.dtype == torch.float64 else tensor.float()
        mask = None if mask is None else mask.to(tensor.device)
        if callable(self._pool):
            tensor = self._pool(tensor, mask)
        elif tensor.ndim > 2:
            tensor = self._reduce(tensor, mask, clues)
        return tensor.reshape(rows, -1).to("cpu", copy=True)

    def _samples_first(self, tensor: torch.Tensor, rows: int, clues: Clues) -> torch.Tensor:
        if rows == 1 and tensor.ndim < self._ndim:  # the model's squeeze() took the samples' axis
            tensor = tensor.unsqueeze(self.sample_axis or 0)
        elif rows == 1 and tensor.ndim < 2:
            tensor = tensor.reshape(1, -1)
        self._ndim = tensor.ndim
        axes = [axis for axis in range(2 if tensor.ndim == 3 else 1) if tensor.shape[axis] == rows]
        if not axes:
            raise Unusable(f"gives the shape {tuple(tensor.shape)} for a batch of {rows} samples")
        if len(axes) == 1:
            self.sample_axis = axes[0]
        axis = self.sample_axis
        if axis is None:
            axis = 0 if clues.batch_first else 1
            self.guessed_axis = axis if rows > 1 else None
        return tensor.transpose(0, 1) if axis else tensor

    def _reduce(self, tensor: torch.Tensor, mask: Any, clues: Clues) -> torch.Tensor:
        if self._channels_first is None:
            self._channels_first = clues.has_channels_first(tensor.shape)
        if tensor.ndim > 3:
            return self._reduce_map(tensor)
        tokens = tensor.transpose(1, 2) if self._channels_first else tensor
        if mask is not None and mask.shape != tokens.shape[:2]:
            if not bool(mask.all()):
                warnings.warn(
                    f"layer {self._name!r} has another length than the mask, so its padding is "
                    "pooled too; use batches of one, or pass a function as `pool`",
                    stacklevel=1,
                )
            mask = None
        pooled = _pool_tokens(tokens, mask, self._pool)
        return pooled.transpose(1, 2) if self._channels_first else pooled

    def _reduce_map(self, tensor: torch.Tensor) -> torch.Tensor:
        if self._pool == "none":
            return tensor
        maps = tensor if self._channels_first else tensor.movedim(-1, 1)
        channels, *sides = maps.shape[1:]
        if self._pool == "max":
            return maps.flatten(2).amax(2)
        if self._pool == "mean" or len(sides) not in _AVERAGES:
            return maps.flatten(2).mean(2)
        if not self._grid:
            finest = max(1, int((_FEATURE_BUDGET / channels) ** (1 / len(sides)) + 1e-9))
            side = {"grid": _GRID}.get(self._pool, finest)
            side = self._pool if isinstance(self._pool, int) else side
            self._grid = [min(side, length) for length in sides]
        return _AVERAGES[len(sides)](maps, self._grid)
