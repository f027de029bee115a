"""Which axes of a tensor hold features, by following the operations of one pass.

A linear map leaves its features last and a convolution second. From there they are carried through
reshapes, transposes and whatever keeps the axes, so that sizes that happen to be equal do no harm.
"""

from __future__ import annotations

import math
import re
from typing import Any, Optional

import torch
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

Axes = Optional[frozenset[int]]

_MAKES_LAST = re.compile(r"(bi)?linear.*|addmm|embedding.*|lstm|gru|rnn_.*|multi_head_attention.*")
_MAKES_SECOND = re.compile(r"conv(_transpose)?[123]d.*|deform_conv2d")
# These only suggest where the features are, as people also apply them across other axes.
_EXPECTS_LAST = re.compile(r"(layer|rms)_norm|matmul|__matmul__|bmm|einsum")
_EXPECTS_SECOND = re.compile(r"(batch|group|instance)_norm|.*pool[123]d.*|interpolate")
_RESHAPES = re.compile(r"(view|reshape)(_as)?|(un)?flatten|(un)?squeeze_?")
_PRODUCTS = ("matmul", "__matmul__", "bmm", "scaled_dot_product_attention")
_SUMS = ("add", "add_", "__add__", "__radd__", "__iadd__")


def _tensors(value: Any) -> list[torch.Tensor]:
    if isinstance(value, (tuple, list)):
        return [tensor for item in value for tensor in _tensors(item)]
    is_plain = torch.is_tensor(value) and value.layout == torch.strided and not value.is_nested
    return [value] if is_plain and value.ndim > 1 else []


def _spans(tensor: torch.Tensor, as_stored: bool) -> list[tuple[int, int]]:
    """For each axis, the step from one element to the next, and that over the whole axis."""
    shape = tensor.shape
    steps = tensor.stride() if as_stored else [math.prod(shape[i + 1 :]) for i in range(len(shape))]
    return [(step, step * size) for step, size in zip(steps, shape)]


def _carry(operation: str, source: torch.Tensor, axes: frozenset[int], made: torch.Tensor) -> Axes:
    """Where the `axes` of one tensor are in another that was made from it, or the reverse."""
    is_view = source.untyped_storage().data_ptr() == made.untyped_storage().data_ptr()
    is_reshape = bool(_RESHAPES.fullmatch(operation))
    if source.shape == made.shape and (is_reshape or source.stride() == made.stride()):
        return axes
    if is_reshape or is_view:
        old, new = _spans(source, not is_reshape), _spans(made, not is_reshape)
        return frozenset(
            axis
            for axis, (low, high) in enumerate(new)
            if any(max(low, old[a][0]) < min(high, old[a][1]) for a in axes)
        )
    if source.ndim == made.ndim and operation != "einsum":
        return axes
    sizes = [source.shape[axis] for axis in axes]
    if all(made.shape.count(size) == 1 for size in sizes):
        return frozenset(made.shape.index(size) for size in sizes)
    return None


class Trace(TorchFunctionMode):
    """Active during a pass, and asked afterwards."""

    def __init__(self) -> None:
        super().__init__()
        self._features = WeakIdKeyDictionary()  # tensor: (age, axes)
        self._origins = WeakIdKeyDictionary()  # of a tensor whose features are not known yet
        self._operations = 0
        self._pairs: dict[frozenset[int], bool] = {}
        self.extensions: set[tuple[int, int]] = set()  # lengths before and after the model padded

    def features(self, tensor: torch.Tensor) -> Axes:
        axes: Axes = self._features.get(tensor, (0, None))[1]
        return axes

    def watch(self, first: torch.Tensor, second: torch.Tensor) -> None:
        """The caller keeps both alive, and may ask `were_added`."""
        self._pairs.setdefault(frozenset((id(first), id(second))), False)

    def were_added(self, first: torch.Tensor, second: torch.Tensor) -> bool:
        return self._pairs.get(frozenset((id(first), id(second))), False)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if made := _tensors(result):
            self._operations += 1
            operation = getattr(func, "__name__", "")
            sources = _tensors([args, list((kwargs or {}).values())])
            self._follow(operation, sources, made)
            if operation in _SUMS and (pair := frozenset(map(id, sources))) in self._pairs:
                self._pairs[pair] = True
            if operation in ("pad", "cat", "concat") and sources:
                self._note_extension(sources[0], made[0])
        return result

    def _mark(self, tensor: torch.Tensor, axes: frozenset[int], age: int | None = None) -> None:
        self._features[tensor] = (self._operations if age is None else age, axes)

    def _mark_backwards(self, tensor: torch.Tensor, axes: Axes) -> None:
        """What takes a tensor tells of it too, and of those that it was made from."""
        while axes is not None and tensor not in self._features:
            self._mark(tensor, axes)
            if tensor not in self._origins:
                return
            operation, source = self._origins.pop(tensor)
            tensor, axes = source, _carry(operation, tensor, axes, source)

    def _follow(
        self, operation: str, sources: list[torch.Tensor], made: list[torch.Tensor]
    ) -> None:
        is_second = _MAKES_SECOND.fullmatch(operation) or _EXPECTS_SECOND.fullmatch(operation)
        is_maker = _MAKES_LAST.fullmatch(operation) or _MAKES_SECOND.fullmatch(operation)

        def own_axis(tensor: torch.Tensor) -> frozenset[int]:
            return frozenset([1 if is_second else tensor.ndim - 1])

        if not is_maker:
            self._inherit(operation, sources, made)
        if not (is_maker or is_second or _EXPECTS_LAST.fullmatch(operation)):
            return
        for tensor in made:
            if tensor not in self._features:
                self._mark(tensor, own_axis(tensor))
        if sources and sources[0].is_floating_point() and sources[0].ndim == made[0].ndim:
            if is_maker and is_second and len(self.features(sources[0]) or ()) > 1:
                del self._features[sources[0]]  # a vector that was unflattened into a map
            self._mark_backwards(sources[0], own_axis(sources[0]))

    def _inherit(
        self, operation: str, sources: list[torch.Tensor], made: list[torch.Tensor]
    ) -> None:
        known = [source for source in sources if source in self._features]
        if operation in _PRODUCTS:  # weights times values
            known = [source for source in sources[1:3][-1:] if source in self._features]
        elif _RESHAPES.fullmatch(operation) or operation in ("to", "type_as", "__getitem__"):
            known = [source for source in sources[:1] if source in self._features]
        for tensor in made:
            if tensor in self._features:
                continue
            # The oldest is the residual stream, where a branch has mixed the positions instead.
            ranked = sorted(known, key=lambda s: (s.shape != tensor.shape, self._features[s][0]))  # noqa: B023
            for source in ranked:
                age, axes = self._features[source]
                if (carried := _carry(operation, source, axes, tensor)) is not None:
                    self._mark(tensor, carried, age)
                    break
            if not known and sources and sources[0] is not tensor:
                self._origins[tensor] = (operation, sources[0])

    def _note_extension(self, source: torch.Tensor, made: torch.Tensor) -> None:
        """Some models pad their input further, to a multiple of their attention's window."""
        if source.ndim != made.ndim or not 0 < source.shape[1] < made.shape[1]:
            return
        length = source.shape[1]
        start, tail = made[:, :length], made[:, length:]
        if start.shape != source.shape or (start != source).any() or tail.min() != tail.max():
            return
        if (made[:, -length:] != source).any():  # a constant may as well have been padded in front
            self.extensions.add((length, made.shape[1]))
