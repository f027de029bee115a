"""From a layer's positions to one row of features for each sample, or for each word."""

from __future__ import annotations

from typing import Any

import torch
from torch.nn import functional

from .._errors import ArgumentError
from .layouts import Layout, Unusable

_WORDS = ("auto", "mean", "max", "first", "last", "grid", "none")
_FOR_PIECES = _WORDS[:5]
_GRID = 2
# "auto" gives a map the finest grid that stays within this many features. A plain mean would leave
# early layers, which have few channels, far fewer features than late ones, and so favour the late.
_FEATURE_BUDGET = 1024
_AVERAGES = {2: functional.adaptive_avg_pool2d, 3: functional.adaptive_avg_pool3d}


def check(pools: list[Any], by_token: bool) -> None:
    for pool in pools or [pools]:
        if by_token and pool not in _FOR_PIECES:
            raise ArgumentError(
                f'with rows="tokens", `pool` joins the pieces of a word and takes one of '
                f"{', '.join(_FOR_PIECES)}, not {pool!r}"
            )
        if not (callable(pool) or pool in _WORDS or (type(pool) is int and pool > 0)):
            raise ArgumentError(
                f"`pool` takes one of {', '.join(_WORDS)}, a grid's side or a function, "
                f"not {pool!r}"
            )
    if len(pools) > 1 and any(map(callable, pools)):
        raise ArgumentError(
            "a list of poolings takes no function; let one function return them all"
        )


def _sum(tokens: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """Rows by parts by features, for `members` of rows by parts by positions."""
    with torch.autocast(tokens.device.type, enabled=False):
        sums = members.to(tokens.dtype) @ tokens
    if bool(sums.sum().isfinite()):
        return sums
    # Attention may leave NaN on padding, which a weight of zero does not remove.
    parts = [tokens.masked_fill(~part[..., None], 0).sum(1) for part in members.unbind(1)]
    return torch.stack(parts, 1)


def _pool_sequence(tokens: torch.Tensor, real: torch.Tensor | None, pool: Any) -> torch.Tensor:
    """`tokens` is rows by positions by features, and the result rows by parts by features."""
    if real is None:
        real = torch.ones(tokens.shape[:2], dtype=torch.bool, device=tokens.device)
    length = real.sum(1)[:, None, None]
    if pool in ("auto", "mean"):
        return _sum(tokens, real[:, None]) / length.clamp(min=1)
    if pool == "none":
        return tokens.masked_fill(~real[..., None], 0)
    if pool == "max":
        largest = tokens.masked_fill(~real[..., None], -torch.inf).amax(1, keepdim=True)
        return largest.masked_fill(length == 0, 0)
    if pool in ("first", "last"):
        place = real.byte().argmax(1) if pool == "first" else real.cumsum(1).argmax(1)
        return tokens[torch.arange(len(tokens)), place][:, None].masked_fill(length == 0, 0)
    parts, rank = _GRID if pool == "grid" else pool, real.cumsum(1)[:, None] - 1
    part = torch.arange(parts, device=tokens.device)[None, :, None]
    members = ((rank + 1) * parts > part * length) & (rank * parts < (part + 1) * length)
    members &= real[:, None]
    return _sum(tokens, members) / members.sum(2, keepdim=True).clamp(min=1)


def _pool_map(
    tensor: torch.Tensor, layout: Layout, positions: list[int], pool: Any
) -> torch.Tensor:
    if pool in ("max", "mean") or len(positions) not in _AVERAGES:
        return tensor.amax(positions) if pool == "max" else tensor.mean(positions)
    sides = [tensor.shape[axis] for axis in positions]
    maps = tensor.movedim(positions, list(range(-len(sides), 0))).reshape(len(tensor), -1, *sides)
    if pool not in layout.grids:  # the first batch settles it, should later ones have other sizes
        finest = max(1, int((_FEATURE_BUDGET / maps.shape[1]) ** (1 / len(sides)) + 1e-9))
        side = pool if isinstance(pool, int) else _GRID if pool == "grid" else finest
        layout.grids[pool] = [
            side if axis in layout.moving else min(side, size)
            for axis, size in zip(positions, sides)
        ]
    grid = layout.grids[pool]
    return maps if grid == sides else _AVERAGES[len(sides)](maps, grid)


def _tokens(tensor: torch.Tensor, axis: int) -> torch.Tensor:
    return tensor.movedim(axis, 1).reshape(len(tensor), tensor.shape[axis], -1)


def pool_rows(tensor: torch.Tensor, real: Any, layout: Layout, pool: Any) -> torch.Tensor:
    """A row of features for each sample."""
    positions = layout.positions
    if callable(pool):
        tensor = pool(tensor, real)
    elif positions is None and pool != "none":
        raise Unusable(
            f"has the shape {tuple(tensor.shape)}, and nothing shows which axis holds its "
            'features; pass pool="none", or a function as `pool`'
        )
    elif positions and len(positions) == 1:
        pooled = _pool_sequence(_tokens(tensor, positions[0]), real, pool)
        tensor = pooled.transpose(1, 2) if 1 < positions[0] == tensor.ndim - 1 else pooled
    elif positions and pool != "none":
        tensor = _pool_map(tensor, layout, positions, pool)
    return tensor


def pool_words(tensor: torch.Tensor, axis: int, words: torch.Tensor, pool: str) -> torch.Tensor:
    """A row for each word, in the order of their numbers. `words` has each position's, or -1."""
    rows, places = (words >= 0).nonzero(as_tuple=True)
    _, word, counts = words[rows, places].unique(return_inverse=True, return_counts=True)
    if pool in ("first", "last") or len(counts) == len(word):
        ends = counts.cumsum(0)
        chosen = word.argsort(stable=True)[ends - 1 if pool == "last" else ends - counts]
        return _tokens(tensor, axis)[rows[chosen], places[chosen]]
    pieces = _tokens(tensor, axis)[rows, places]
    word, joined = word.to(pieces.device), pieces.new_zeros(len(counts), pieces.shape[1])
    if pool == "max":
        index = word[:, None].expand_as(pieces)
        return joined.scatter_reduce_(0, index, pieces, "amax", include_self=False)
    return joined.index_add_(0, word, pieces) / counts.to(pieces.device)[:, None]
