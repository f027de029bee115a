"""What each axis of a layer is, from trials of the model on copies of one row.

The axis that grows with the number of copies holds the rows. One that moves with the length of a
sequence holds its positions. Where the model takes one size only, the trace tells the features.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence

from .inputs import Inputs
from .padding import Sequence, spans
from .running import Runner, tensors_of
from .tracing import Trace

_RESULT = ""  # what the model returns, among the layers of a trial
# By how much a layer's first half must owe more to the input's first half than its second does.
_LEAST_LOCALITY = 0.1
_TINY = 1e-30


class Unusable(Exception):
    """Says why an output gives no row for each sample."""


def _dense(tensor: Any) -> tuple[torch.Tensor, torch.Tensor | None]:
    """A plain tensor of real numbers, and the mask of a packed or nested one."""
    if isinstance(tensor, PackedSequence):
        padded, lengths = pad_packed_sequence(tensor, batch_first=True)
    elif tensor.is_nested:
        lengths = torch.tensor([len(row) for row in tensor.unbind()])
        padded = tensor.to_padded_tensor(0.0)
    else:
        tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
        return torch.view_as_real(tensor).flatten(-2) if tensor.is_complex() else tensor, None
    return padded, torch.arange(padded.shape[1]) < lengths[:, None]


@dataclass
class Layout:
    """The axes of a layer. Other than `row_axis`, they are counted with the rows in front."""

    shape: tuple[int, ...]  # as the module gave it in the trial
    row_axis: int
    is_folded: bool  # the rows share their axis with something else, as in (rows × heads, ...)
    is_sum: bool = False  # of a block's change and the residual stream
    features: set[int] | None = None
    moving: set[int] = field(default_factory=set)
    # Where the positions follow a sequence's by a rule: `offset` more in front, or one in `stride`.
    sequence: Sequence | None = None
    offset: int = 0
    stride: int = 1
    has_suffix: bool = False  # real positions of the model's own come after the sequence's
    doubt: str = ""  # why its real positions are not known
    grids: dict[Any, list[int]] = field(default_factory=dict)  # of a map, for each pooling

    @property
    def positions(self) -> list[int] | None:
        axes = range(1, len(self.shape) + self.is_folded)
        if self.features is not None and len(axes) > 1:
            return [axis for axis in axes if axis in self.moving or axis not in self.features]
        return sorted(self.moving) if self.moving or len(axes) < 2 else None

    @property
    def needs_no_padding(self) -> bool:
        return self.has_suffix or (bool(self.moving) and self.sequence is None)

    def rows_first(self, tensor: torch.Tensor, rows: int) -> torch.Tensor:
        axis = self.row_axis
        if rows == 1 and tensor.ndim < len(self.shape):  # the model's squeeze() took their axis
            tensor = tensor.unsqueeze(min(axis, tensor.ndim))
        size = tensor.shape[axis] if tensor.ndim == len(self.shape) else -1
        if size < 0 or (size % rows if self.is_folded else size != rows):
            raise Unusable(f"gives the shape {tuple(tensor.shape)} for a batch of {rows} samples")
        return (tensor.unflatten(axis, (rows, -1)) if self.is_folded else tensor).movedim(axis, 0)

    def read(self, output: Any, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The layer with its rows first, and its real positions if it is a sequence."""
        if not (parts := tensors_of(output)):
            raise Unusable(f"returns {type(output).__name__}, with no tensor of samples in it")
        tensor, real = _dense(parts[0] + parts[1] if self.is_sum else parts[0])
        tensor = self.rows_first(tensor.detach(), inputs.rows)
        if real is None and self.sequence:
            real = self.spread(self.sequence.real(inputs), tensor, True, self.has_suffix)
        tensor = tensor if tensor.dtype == torch.float64 else tensor.float()
        return tensor, None if real is None else real.to(tensor.device)

    def real_values(self, layer: torch.Tensor, real: Any, row: int) -> torch.Tensor:
        """A copy of one row of what `read` gave, without its padding."""
        if real is None:
            return layer[row].clone()
        values: torch.Tensor = layer.movedim(min(self.moving, default=1), 1)[row][real[row]]
        return values

    def spread(self, values: torch.Tensor, layer: torch.Tensor, front: Any, back: Any) -> Any:
        """`values` for the sequence's positions as values for the layer's."""
        (axis,) = self.moving
        if self.offset:
            values = functional.pad(values, (self.offset, 0), value=front)
        values = values[:, :: self.stride]
        missing = layer.shape[axis] - values.shape[1]
        return functional.pad(values, (0, missing), value=back) if missing else values

    def widened(self, layer: torch.Tensor, real: torch.Tensor, width: int) -> tuple[Any, Any]:
        """A layer and its mask, as long as they are for a sequence that is padded to `width`."""
        (axis,) = self.moving
        missing = max(0, width + self.offset - layer.shape[axis])
        edges = [0, 0] * (layer.ndim - 1 - axis) + [0, missing]
        return functional.pad(layer, edges), functional.pad(real, (0, missing))


class Trial:
    """One pass, and the tensors of its layers in the order they ran."""

    def __init__(self, runner: Runner, inputs: Inputs, traced: bool = False) -> None:
        self.rows, self.trace = inputs.rows, Trace()
        self.parts: dict[str, list[Any]] = {}
        self.kinds: dict[str, str] = {}
        with self.trace if traced else nullcontext():
            self._take(_RESULT, runner.run(inputs, self._take))
        self.values = {name: _dense(parts[0])[0] for name, parts in self.parts.items() if parts}

    def _take(self, name: str, output: Any) -> None:
        self.parts[name], self.kinds[name] = tensors_of(output)[:2], type(output).__name__
        if len(self.parts[name]) == 2:
            self.trace.watch(*self.parts[name])

    def shape(self, name: str, layout: Layout) -> tuple[int, ...] | None:
        with suppress(KeyError, Unusable):
            return tuple(layout.rows_first(self.values[name], self.rows).shape)
        return None


def attempt(runner: Runner, inputs: Inputs, traced: bool = False) -> Trial | None:
    """None if the model refuses, as it may any input that the user did not give it."""
    try:
        return Trial(runner, inputs, traced)
    except Exception:
        return None


def rows_are_apart(runner: Runner, inputs: Inputs) -> bool:
    """Whether the model treats what `inputs` takes for rows each on its own."""
    last = inputs.rows - 1
    pairs = ([0, last], [0, 0], [last, last])
    both, first, second = (attempt(runner, inputs.take(rows)) for rows in pairs)
    if not (both and first and second):
        return False

    def values(name: str, *trials: Trial) -> torch.Tensor:
        return torch.cat([trial.values[name].flatten() for trial in trials]).sort().values

    names = [
        n for n, x in both.values.items() if x.ndim and n in first.values and n in second.values
    ]
    return all(runner.agree(values(n, both, both), values(n, first, second)) for n in names)


def _altered(sequence: Sequence, inputs: Inputs, where: torch.Tensor) -> Inputs:
    """With other values at some positions of the sequence."""
    path, axis = sequence.members[0]
    data = sequence.data(inputs)
    if data.is_floating_point():
        other = data + torch.randn(data.shape, generator=torch.Generator().manual_seed(0))
    else:
        data = data.byte() if data.dtype == torch.bool else data
        other = torch.where(data == data.max(), data.min(), data.max())
        other = other if data.min() < data.max() else (data - 1).abs()
    where = where.reshape(*where.shape, *[1] * (data.ndim - 2))
    altered = other.to(data.dtype).where(where, data).movedim(1, axis)
    return inputs.changed({path: altered.to(inputs.leaves[path].dtype)})


def ignores(runner: Runner, sequence: Sequence, inputs: Inputs, real: torch.Tensor) -> bool:
    """Whether every layer keeps the share of its values that `real` has, when the rest changes."""
    rows = [int((real.float().mean(1) - 0.5).abs().argmin())] * 2
    inputs, real = inputs.take(rows), real[rows]
    before, after = attempt(runner, inputs), attempt(runner, _altered(sequence, inputs, ~real))
    if not (before and after):
        return False
    pairs = [(x, after.values.get(name, x)) for name, x in before.values.items() if x.ndim]
    kept = [(x == y).float().mean() if x.shape == y.shape else 0 for x, y in pairs]
    return all(share >= 0.99 * real.float().mean() for share in kept)


def _is_local(early: torch.Tensor | None, late: torch.Tensor | None) -> bool:
    """From the change at each position of a layer, when either half of the input is altered."""
    if early is None or late is None or len(early) < 2:
        return False
    first, second = ((early + _TINY) / (early + late + 2 * _TINY)).chunk(2)
    return bool(first.mean() - second.mean() > _LEAST_LOCALITY)


class Survey:
    """The layouts of the layers, and for those that have none, the reason."""

    def __init__(self, runner: Runner, inputs: Inputs, sequences: list[Sequence]) -> None:
        self._runner = runner
        self.layouts: dict[str, Layout] = {}
        self.reasons: dict[str, str] = {}
        lengths = sum((s.real(inputs).sum(1) for s in sequences), torch.zeros(inputs.rows))
        self._row = int(lengths.argmax())
        sample = inputs.take([self._row] * 2)
        base = attempt(runner, sample, traced=True)
        recounted = base and self._with_other_rows(base, sample)
        self.takes_any_rows = bool(recounted)
        if not (base and recounted):
            # The model's own error is raised here, if it refuses the batch as it came.
            sample, base = inputs, attempt(runner, inputs, traced=True) or Trial(runner, inputs)
        else:
            self._row = 0
        self.trial = base
        for name in base.parts:
            try:
                if name != _RESULT:
                    self.layouts[name] = self._layout(name, recounted)
            except Unusable as reason:
                self.reasons[name] = str(reason)
        for sequence in sequences:
            self._follow(sequence, sample)
        for sequence in sequences:
            if sequence.is_fixed:
                self._follow_fixed(sequence, sample)
            self._place_extra_positions(sequence, sample)
        for layout in self.layouts.values():
            if len(layout.positions or ()) != 1:
                if layout.sequence and layout.sequence.is_fixed:
                    layout.features = None  # the other axes stand side by side
                else:
                    layout.sequence = None

    def _with_other_rows(self, base: Trial, sample: Inputs) -> Trial | None:
        """A trial on one copy of the row, or on three where a squeeze() makes one a special case.
        None if the model refuses, or the rows are in an object that cannot be cut."""
        for copies in (1, 3):
            if not (trial := attempt(self._runner, sample.take([0] * copies))):
                continue
            shapes = [(x.shape, trial.values.get(name, x).shape) for name, x in base.values.items()]
            is_plain = trial.values.keys() == base.values.keys() and all(
                len(ours) == len(theirs) and all(a in (b, 2 * b) for a, b in zip(ours, theirs))
                for ours, theirs in shapes
            )
            if is_plain or copies > 1:
                return trial if any(ours != theirs for ours, theirs in shapes) else None
        return None

    def _layout(self, name: str, recounted: Trial | None) -> Layout:
        base, parts = self.trial, self.trial.parts[name]
        if name not in base.values:
            raise Unusable(f"returns {base.kinds[name]}, with no tensor of samples in it")
        shape, rows = tuple(base.values[name].shape), base.rows
        is_packed = isinstance(parts[0], PackedSequence)
        features = {len(shape) - 1} if is_packed else base.trace.features(parts[0])
        if recounted:
            other = recounted.values[name].shape if name in recounted.values else ()
            axes = [
                a
                for a, (x, y) in enumerate(zip(shape, other))
                if x and x * recounted.rows == y * rows
            ]
        else:
            axes = [a for a, size in enumerate(shape) if size == rows and a not in (features or ())]
        if not axes:
            raise Unusable(f"gives the shape {shape} for a batch of {rows} samples")
        if len(axes) > 1 and (recounted or rows > 1):
            raise Unusable(
                f"gives the shape {shape} for {rows} samples, with more than one axis that may be "
                "theirs; leave it out of `layers`"
            )
        layout = Layout(shape, axes[0], shape[axes[0]] != rows, self._is_sum(name))
        if features is not None:
            layout.features = {
                axis + (axis < layout.row_axis or layout.is_folded)
                for axis in features
                if axis != layout.row_axis
            }
        return layout

    def _is_sum(self, name: str) -> bool:
        parts = self.trial.parts[name]
        if len(parts) < 2 or not all(torch.is_tensor(x) and not x.is_nested for x in parts):
            return False
        if parts[0].shape != parts[1].shape or parts[0] is parts[1]:
            return False
        # A fused kernel adds them out of the trace's sight.
        forward = self._runner.modules[name].forward
        return (
            self.trial.trace.were_added(*parts)
            or "residual" in inspect.signature(forward).parameters
        )

    def _resized(self, sequence: Sequence, sample: Inputs) -> Iterator[tuple[int, Trial]]:
        """Trials at those of a few lengths that the model takes, the row's own first."""
        start, length = (int(x[self._row]) for x in spans(sequence.real(sample)))
        for width in dict.fromkeys([length, max(1, 2 * length // 3), length + 1, 2 * length]):
            if width == length == sequence.real(sample).shape[1]:
                yield width, self.trial
                continue
            positions = torch.arange(width).clamp(max=length - 1)
            positions[-1] = length - 1  # some models look for the end token
            resized = sequence.select(sample, start + positions[None])
            if trial := attempt(self._runner, resized, traced=True):
                yield width, trial

    def _follow(self, sequence: Sequence, sample: Inputs) -> None:
        """Finds the layers whose positions are the sequence's."""
        choices = [sequence.members, *sequence.others]
        for sequence.members in choices:
            if len(trials := [t for _, t in zip(range(2), self._resized(sequence, sample))]) == 2:
                for name, layout in self.layouts.items():
                    self._compare(name, layout, sequence, trials)
                return
        sequence.members, sequence.is_fixed = choices[0], True

    @staticmethod
    def _compare(
        name: str, layout: Layout, sequence: Sequence, trials: list[tuple[int, Trial]]
    ) -> None:
        first, second = (trial.shape(name, layout) for _, trial in trials)
        if first is None or second is None:
            return

        def is_extended(axis: int) -> bool:
            sizes = [(n, shape[axis], t) for (n, t), shape in zip(trials, (first, second))]
            return all(n == size or (n, size) in t.trace.extensions for n, size, t in sizes)

        axes = {axis for axis, (x, y) in enumerate(zip(first, second)) if x != y}
        axes = axes or {axis for axis in layout.positions or () if is_extended(axis)}
        if not axes:
            return
        is_alone = len(axes) == 1 and not layout.moving
        layout.moving |= axes
        layout.sequence, axis = None, min(axes)
        if is_alone and is_extended(axis):
            layout.sequence = sequence
        elif is_alone and first[axis] - trials[0][0] == second[axis] - trials[1][0]:
            layout.sequence, layout.offset = sequence, first[axis] - trials[0][0]

    def _change(self, name: str, trial: Trial | None, axis: int, row: int) -> torch.Tensor | None:
        """How far each position of a layer is from the first trial's, relative to its size."""
        layout = self.layouts[name]
        if (
            not trial
            or row >= trial.rows
            or trial.shape(name, layout) != self.trial.shape(name, layout)
        ):
            return None
        both = (layout.rows_first(t.values[name], t.rows)[row, None] for t in (self.trial, trial))
        before, after = (x.movedim(axis, 0).flatten(1).double().nan_to_num() for x in both)
        change: torch.Tensor = (after - before).norm(dim=1) / before.norm(dim=1).clamp(min=_TINY)
        return change

    def _follow_fixed(self, sequence: Sequence, sample: Inputs) -> None:
        """With one length only, a layer follows the sequence if it changes where that does."""
        real = sequence.real(sample)
        width = real.shape[1]
        # The first half of one row is altered, and the second half of the next.
        where = (torch.arange(width) < width / 2) ^ (torch.arange(sample.rows)[:, None] % 2 == 1)
        halves = attempt(self._runner, _altered(sequence, sample, where | (sample.rows == 1)))
        local = {1, width}  # numbers of positions that are known to follow the sequence
        for name, layout in self.layouts.items():
            shape, positions = self.trial.shape(name, layout), layout.positions
            if layout.moving or not shape or positions == []:
                continue
            values = self.trial.values[name]
            if halves and torch.equal(values, halves.values.get(name, values)):
                continue
            axes = [a for a in positions or range(1, len(shape)) if shape[a] == width] or positions
            if axes and len(axes) == 1 and (size := shape[axes[0]]):
                stride = max(1, round(width / size))
                early, late = (self._change(name, halves, axes[0], row) for row in (0, 1))
                if size < width and size == -(-width // stride) and _is_local(early, late):
                    local.add(size)
                if size in local or size > width:
                    layout.moving, layout.sequence = {axes[0]}, sequence
                    layout.stride, layout.offset = stride, max(0, size - width)
                    continue
            layout.doubt = f"has the shape {shape[1:]} for an input of {width} positions"

    def _place_extra_positions(self, sequence: Sequence, sample: Inputs) -> None:
        """A class token stands in front of the sequence, and the patches of ViLT behind it.
        One altered position shows which, in the first layer that has as many."""
        longer = {n: x for n, x in self.layouts.items() if x.sequence is sequence and x.offset > 0}
        if not longer:
            return
        real = sequence.real(sample)
        start, length = (int(x[self._row]) for x in spans(real))
        place = start + length // 2
        where = (torch.arange(real.shape[1]) == place).expand_as(real)
        trial = attempt(self._runner, _altered(sequence, sample, where))
        shifts: dict[int, int | None] = {}
        for name, layout in longer.items():
            change = self._change(name, trial, min(layout.moving), self._row)
            found = None if change is None else int(change.argmax()) - place
            shift = shifts.setdefault(layout.offset, found)
            if shift == 0:
                layout.offset, layout.has_suffix = 0, True
            elif shift != layout.offset:
                layout.sequence = None
                if sequence.is_fixed:
                    layout.doubt = f"has {layout.offset} more positions than its input"
