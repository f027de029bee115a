"""The pooled layers of a batch, each row as it comes out when it is run alone and unpadded.

A batch is run whole for as long as spot checks against single rows bear that out. If padding
reaches the real positions, rows of one length are run together; if rows reach each other, or the
model draws random numbers, each is run alone.
"""

from __future__ import annotations

import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any

import torch
from torch import nn

from .._errors import DataError, Error
from . import layouts, padding, pooling, selection, tokens
from .batches import Batch
from .inputs import OWN, Inputs, Path, leaves_of, name_of, shape_of
from .layouts import Layout, Survey, Unusable
from .running import Runner

Pooled = dict[str, list[torch.Tensor]]  # for each layer, rows by features for each pooling
_WORDS: Path = (OWN, "words")


class _Split(IntEnum):
    WHOLE = 0
    BY_LENGTH = 1
    BY_ROW = 2


@dataclass
class _Pass:
    pooled: Pooled
    values: dict[tuple[str, int], torch.Tensor]  # of a layer's real positions in a checked row


class Recorder:
    """The first batch settles which layers there are."""

    def __init__(self, runner: Runner, layers: Any, pools: list[Any], by_token: bool) -> None:
        self._runner, self._layers, self._pools, self._by_token = runner, layers, pools, by_token
        self._finder = padding.Finder(runner.model, partial(layouts.ignores, runner))
        self._row_axes: dict[Path, int] = {}
        self._paths: list[Path] | None = None
        self._kept: list[str] | None = None
        self._reasons: dict[str, str] = {}
        self._split = _Split.WHOLE
        self._doubles = False  # the model refused a single row, and took two copies of it
        # For each sequence, the most padding that passed a spot check; None before the first.
        self._checked: torch.Tensor | None = None
        self._checked_rows = False  # whether a batch of several rows has passed one

    def record(self, batch: Batch) -> tuple[Pooled, tokens.Words | None]:
        is_first = self._kept is None
        inputs, words = self._prepare(batch)
        if words and not len(words.rows):
            return {}, words
        while (pooled := self._run(inputs)) is None:
            self._split = _Split(self._split + 1)
            self._checked, self._checked_rows = None, False
        for name in self._kept or ():
            if name not in pooled:
                why = self._reasons.get(name, "ran for some batches only")
                if self._layers is not None:
                    raise DataError(f"layer {name!r} {why}")
                self._warn_dropped(name, why)
        self._kept = [name for name in self._kept or () if name in pooled]
        if is_first and self._layers is None:
            pairs = zip(self._kept, [None, *self._kept])
            self._kept = [name for name, before in pairs if not self._repeats(pooled, name, before)]
        self._require_layers()
        return {name: pooled[name] for name in self._kept}, words

    def _prepare(self, batch: Batch) -> tuple[Inputs, tokens.Words | None]:
        paths = list(leaves_of(batch.tree))
        is_new, self._paths = paths != self._paths, paths
        if is_new:
            self._row_axes = self._find_row_axes(batch)
        inputs = self._inputs(batch, self._row_axes)
        width = tokens.label_width(batch.labels) if self._by_token else None
        if is_new:
            self._sequences = self._finder.find(inputs, self._by_token, width)
        for sequence in self._sequences:
            inputs = sequence.marked(inputs)
        if is_new:
            self._labelled = self._find_labelled(inputs, width) if self._by_token else None
            self._survey = Survey(self._runner, inputs, self._sequences)
            for sequence in self._sequences:  # the survey may have found another axis to be theirs
                inputs = sequence.marked(inputs)
            self._choose()
            self._checked, self._checked_rows = None, False
        words = None
        if self._labelled:
            words = tokens.find_words(self._labelled.real(inputs), batch.labels, batch.word_ids)
            inputs = inputs.changed({_WORDS: words.numbers})
            if is_new:
                self._labelled.members.append((_WORDS, 1))
        if not self._runner.forward:
            for sequence in self._sequences:
                inputs = sequence.aligned(inputs)
        return inputs, words

    @staticmethod
    def _inputs(batch: Batch, row_axes: dict[Path, int]) -> Inputs:
        inputs = Inputs.of(batch.tree, batch.count(row_axes), row_axes)
        return inputs if batch.mask is None else inputs.changed({padding.GIVEN: batch.mask})

    def _find_row_axes(self, batch: Batch) -> dict[Path, int]:
        """A loader may put time first. If the shapes allow both, the model shows which it is."""
        shapes = {path: shape_of(leaf) for path, leaf in leaves_of(batch.tree).items()}
        main = shapes.get(batch.main or (), ())

        def axes(first: int) -> dict[Path, int]:
            rows, found = batch.count({batch.main or (): first}), {}
            for path, shape in shapes.items():
                is_data = shape[:2] == main[:2] and "mask" not in name_of(path)
                fits = [
                    axis
                    for axis in ((first, 0, 1) if is_data else (0, 1))
                    if shape[axis:][:1] == (rows,)
                ]
                if fits:
                    found[path] = fits[0]
            return found

        usual = axes(0)
        if len(main) < 2 or (turned := axes(1)) == usual or turned.get(batch.main or ()) != 1:
            return usual
        modules = self._runner.model.modules()
        if main[0] != main[1] and all(getattr(m, "batch_first", True) for m in modules):
            return usual
        apart = (
            choice
            for choice in (usual, turned)
            if layouts.rows_are_apart(self._runner, self._inputs(batch, choice))
        )
        return next(apart, usual)

    def _find_labelled(self, inputs: Inputs, width: int | None) -> padding.Sequence:
        fitting = [s for s in self._sequences if s.real(inputs).shape[1] == width]
        if not (candidates := fitting or self._sequences):
            raise DataError(
                f'rows="tokens" needs sequences, and the batches show none; {padding.ADVICE}'
            )
        return next((s for s in fitting if s.is_decoders), candidates[0])

    def _choose(self) -> None:
        survey, modules = self._survey, self._runner.modules
        self._reasons.update(survey.reasons)
        usable = list(survey.layouts)
        if self._kept is None and self._layers is None:
            usable = selection.thin(
                [(name, modules[name], survey.trial.values[name]) for name in usable]
            )
            for name, why in survey.reasons.items():
                # A table of positions, or a module without weights, is no loss.
                module = modules[name]
                if selection.has_weights(module) and not isinstance(module, nn.Embedding):
                    self._warn_dropped(name, why)
        for name in usable[:] if self._labelled else ():
            layout = survey.layouts[name]
            if layout.sequence is not self._labelled or layout.stride > 1 or layout.offset < 0:
                self._reasons[name] = "has no position for each labelled token"
                usable.remove(name)
        if self._kept is None:
            self._kept = usable
            self._confirm()
            self._require_layers()
        if any(layout.needs_no_padding for layout in self._layouts().values()):
            self._split = max(self._split, _Split.BY_LENGTH)
        del survey.trial

    def _layouts(self) -> dict[str, Layout]:
        known = self._survey.layouts
        return {name: known[name] for name in self._kept or () if name in known}

    def _confirm(self) -> None:
        """Patterns may match modules that give nothing; a layer that was named must not."""
        layers, kept = self._layers, self._kept or []
        named = layers if isinstance(layers, (list, tuple, set)) else [layers]
        for name in self._runner.asked if layers is not None else ():
            if name not in kept and (name in named or not kept):
                idle = f"did not run; if it is a list of modules, name them with {name + '.*'!r}"
                raise DataError(f"layer {name!r} {self._reasons.get(name, idle)}")

    def _require_layers(self) -> None:
        if not self._kept:
            reasons = "".join(f"; {name!r} {why}" for name, why in [*self._reasons.items()][:2])
            raise DataError(f"no module gives a row for each sample of every batch{reasons}")

    @staticmethod
    def _warn_dropped(name: str, why: str) -> None:
        warnings.warn(f"layer {name!r} is left out, as it {why}", stacklevel=5)

    def _repeats(self, pooled: Pooled, name: str, earlier: str | None) -> bool:
        """True of a model's own pooling, where ours has done the same to the layer before."""
        module, theirs = self._runner.modules[name], pooled[name][0]
        if earlier is None or "Pool" not in type(module).__name__ or selection.has_weights(module):
            return False
        alike = (ours for ours in pooled[earlier] if ours.shape == theirs.shape)
        return any(torch.allclose(ours, theirs, rtol=1e-2, atol=0) for ours in alike)

    def _lengths(self, inputs: Inputs) -> torch.Tensor:
        """Rows by sequences, of those that can be cut."""
        free = [padding.spans(s.real(inputs))[1] for s in self._sequences if not s.is_fixed]
        return torch.stack(free, 1) if free else torch.zeros(inputs.rows, 0, dtype=torch.int64)

    def _run(self, inputs: Inputs) -> Pooled | None:
        """None if a spot check failed."""
        self._widths = {s: s.real(inputs).shape[1] for s in self._sequences if not s.is_fixed}
        if self._split == _Split.WHOLE or not self._survey.takes_any_rows:
            return self._run_checked(inputs, is_cut=False)
        groups: dict[Any, list[int]] = defaultdict(list)
        for row, lengths in enumerate(self._lengths(inputs).tolist()):
            groups[row if self._split == _Split.BY_ROW else tuple(lengths)].append(row)
        parts, order = [], []
        for rows in groups.values():
            part = inputs.take(rows)
            if (pooled := self._run_checked(part, is_cut=True)) is None:
                return None
            parts.append(pooled)
            numbers = part.leaves[_WORDS].unique() if self._labelled else torch.tensor(rows)
            order.append(numbers[numbers >= 0])
        back, joined = torch.cat(order).argsort(), {}
        for name in parts[0]:
            if all(name in part for part in parts):
                by_pool = list(zip(*(part[name] for part in parts)))
                if any(len({x.shape[1] for x in pieces}) > 1 for pieces in by_pool):
                    raise DataError(f"layer {name!r} has more features in longer rows; pool it")
                joined[name] = [torch.cat(pieces)[back] for pieces in by_pool]
        return joined

    def _run_checked(self, inputs: Inputs, is_cut: bool) -> Pooled | None:
        gaps = torch.tensor([*self._widths.values()], dtype=torch.int64) - self._lengths(inputs)
        widest, most_padded = (gaps * (not is_cut)).max(0)
        # Again whenever the padding has doubled, since a little may hide in the rounding.
        rows = {*most_padded[widest > (0 if self._checked is None else 2 * self._checked)].tolist()}
        if not self._checked_rows and inputs.rows > 1:
            # Not the first row alone, which draws the same random numbers in a batch.
            rows |= inputs.shortest_rows()
            rows |= set() if any(rows) else {inputs.rows - 1}
        rows = rows if self._survey.takes_any_rows else set()
        found = (self._pass_unpadded if is_cut else self._pass)(inputs, rows)
        if self._runner.saw_padding and self._is_unaware(inputs):
            if inputs.rows > 1 and self._survey.takes_any_rows:
                return None
            raise DataError(
                "`forward` gives the model padding that the batch does not show; let the loader "
                f"yield the attention_mask, or {padding.ADVICE}"
            )
        if not all(self._is_as_alone(found, inputs, row) for row in rows):
            return None
        if rows:
            self._checked_rows |= inputs.rows > 1
            self._checked = widest if self._checked is None else widest.maximum(self._checked)
        return found.pooled

    def _is_unaware(self, inputs: Inputs) -> bool:
        """Whether layers are pooled over positions, in a batch that shows no padding."""
        is_ours = not callable(self._pools[0]) and self._pools != ["none"]
        is_pooled = is_ours and any(layout.positions for layout in self._layouts().values())
        return is_pooled and all(s.real(inputs).all() for s in self._sequences)

    def _is_as_alone(self, found: _Pass, inputs: Inputs, row: int) -> bool:
        try:
            alone = self._pass_unpadded(inputs.take([row]), {0}, pools=False).values
        except Exception:  # the model refuses the row in every form, so nothing can be compared
            return True
        agrees = all(
            (name, row) in found.values and self._runner.agree(found.values[name, row], values)
            for (name, _), values in alone.items()
        )
        if agrees or not (self._doubles and self._split == _Split.BY_LENGTH):
            return agrees
        warnings.warn(
            "the model's values for a row depend on the rest of its batch, and it takes no row "
            "alone, so the layers depend on the batches",
            stacklevel=8,
        )
        self._survey.takes_any_rows = False
        return False

    def _pass_unpadded(self, inputs: Inputs, checked: set[int], pools: bool = True) -> _Pass:
        """Rows of one length. If they are too short for the model, they keep some padding."""
        lengths = self._lengths(inputs)[0].tolist()
        while True:
            cut = inputs
            for sequence, length in zip(self._widths, lengths):
                cut = sequence.aligned(cut, length)
            if all(length >= width for length, width in zip(lengths, self._widths.values())):
                return self._pass(cut, checked, pools)
            with suppress(RuntimeError, ValueError, IndexError, AssertionError):
                return self._pass(cut, checked, pools)
            lengths = [length + 1 + length // 8 for length in lengths]

    def _pass(self, inputs: Inputs, checked: set[int], pools: bool = True) -> _Pass:
        try:
            return self._pass_as_given(inputs, checked, pools)
        except (RuntimeError, ValueError, IndexError) as error:
            if inputs.rows > 1 or isinstance(error, Error) or not self._survey.takes_any_rows:
                raise
        # A squeeze() in the model may take away the axis of a single row.
        found, self._doubles = self._pass_as_given(inputs.take([0, 0]), checked, pools), True
        if not self._labelled:
            found.pooled = {name: [x[:1] for x in tables] for name, tables in found.pooled.items()}
        return found

    def _pass_as_given(self, inputs: Inputs, checked: set[int], pools: bool) -> _Pass:
        found, wanted = _Pass({}, {}), self._layouts()

        def take(name: str, output: Any) -> None:
            if (layout := wanted.get(name)) is None:
                return
            try:
                tensor, real = layout.read(output, inputs)
                for row in checked:
                    found.values[name, row] = layout.real_values(tensor, real, row)
                if pools:
                    found.pooled[name] = self._pool(name, layout, tensor, real, inputs)
            except Unusable as reason:
                self._reasons[name] = str(reason)

        self._runner.run(inputs, take, until=wanted)
        return found

    def _doubt(self, layout: Layout, inputs: Inputs) -> str:
        """Why a layer's real positions are not known in this batch, if they are not."""

        def is_padded(is_fixed: bool) -> bool:
            told = (s for s in self._sequences if s.is_fixed == is_fixed and s.is_told)
            return any(not s.real(inputs).all() for s in told)

        if layout.positions == []:
            return ""
        if self._pools != ["none"] and padding.has_nested_padding(inputs):
            return "has several padded sequences in a row"
        is_unmatched = layout.moving and not layout.sequence and not self._survey.takes_any_rows
        if is_unmatched and is_padded(False):
            return "has other positions than its input, whose rows cannot be run apart"
        return layout.doubt if layout.doubt and is_padded(True) else ""

    def _pool(
        self, name: str, layout: Layout, tensor: torch.Tensor, real: Any, inputs: Inputs
    ) -> list[torch.Tensor]:
        """On the CPU, in memory that no later in-place operation touches."""
        if self._labelled:
            words = layout.spread(inputs.leaves[_WORDS], tensor, -1, -1)
            made = [pooling.pool_words(tensor, min(layout.moving), words, p) for p in self._pools]
            return [rows.cpu() for rows in made]
        pools = self._pools if layout.positions != [] else self._pools[:1]
        if name == selection.INPUT:
            pools = ["none" if pool == "auto" else pool for pool in pools]
        if callable(pools[0]):
            if real is None and self._sequences:
                real = self._sequences[0].real(inputs).to(tensor.device)
        elif doubt := self._doubt(layout, inputs):
            raise Unusable(
                f"{doubt}, so its padding cannot be told from the rest; pass a function of the "
                "layer and the input's mask as `pool`"
            )
        if (callable(pools[0]) or "none" in pools) and layout.sequence in self._widths:
            tensor, real = layout.widened(tensor, real, self._widths[layout.sequence])
        made = [pooling.pool_rows(tensor, real, layout, pool) for pool in pools]
        return [rows.reshape(inputs.rows, -1).to("cpu", copy=True) for rows in made]
