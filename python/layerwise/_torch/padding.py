"""The sequences of a batch: which inputs run along each, and which of its positions are real."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from .._errors import DataError
from .inputs import BESIDE, OWN, Inputs, Path, name_of

GIVEN: Path = (OWN, "mask")
# Whether the model ignores what lies outside the positions that a mask proposes.
Ignores = Callable[["Sequence", Inputs, torch.Tensor], bool]

_MASK = re.compile(r"mask|pad")
_LENGTHS = re.compile(r"(^|_)(len|lens|lengths?)($|_)")
_NEVER_PADDING = re.compile(r"_ids$|label|target$|global|special|loss|head_mask|masked|_indices")
_NOT_WORDS = re.compile(r"position|type_(ids|emb)|segment")
_DECODER = re.compile(r"decoder|tgt|trg|target")
_MASKED_OUT = -1e3  # an additive mask is 0 on tokens, and far below this on padding
ADVICE = "pass mask=lambda batch: ..., true on the real positions"


def is_ids(leaf: Any) -> bool:
    return leaf.ndim == 2 and leaf.dtype in (torch.int32, torch.int64)


def _flags(leaf: torch.Tensor) -> torch.Tensor | None:
    """A mask as booleans, or None if it holds other values than a mask does."""
    is_set = (leaf == 1) | (leaf < _MASKED_OUT if leaf.is_floating_point() else False)
    return is_set if bool((is_set | (leaf == 0)).all()) else None


def _is_uniform(values: torch.Tensor) -> bool:
    """Whether these positions hold one filling value, and are enough to show it."""
    return bool(
        len(values) and (values == values[0]).all() and (len(values) > 1 or not values.any())
    )


def spans(real: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row's first real position, and the length from there to its last."""
    starts = real.byte().argmax(1)
    lengths = real.shape[1] - real.flip(1).byte().argmax(1) - starts
    return starts, lengths.where(real.any(1), 1)


@dataclass(eq=False)
class Sequence:
    """Inputs that share an axis of positions. `source` is the one that tells of the padding."""

    source: Path
    read: Callable[[Sequence, Inputs], torch.Tensor]
    members: list[tuple[Path, int]]  # the data first
    others: list[list[tuple[Path, int]]] = field(default_factory=list)  # to try if those fail
    has_lengths: bool = False
    is_fixed: bool = False  # the model takes one length only
    real_flag: bool | None = None  # what a mask holds on real positions

    @property
    def key(self) -> Path:
        return (OWN, "real", id(self))

    @property
    def is_decoders(self) -> bool:
        return bool(_DECODER.search(name_of(self.source)))

    @property
    def is_told(self) -> bool:
        """Whether the batch says where the padding is, and its values do not merely suggest it."""
        return self.read is not _before_constant_end

    def data(self, inputs: Inputs) -> torch.Tensor:
        """Its main input, as rows by positions by the rest."""
        path, axis = self.members[0]
        data: torch.Tensor = inputs.leaves[path].movedim(axis, 1).cpu()
        return data

    def real(self, inputs: Inputs) -> torch.Tensor:
        real: torch.Tensor = inputs.leaves[self.key]
        return real

    def marked(self, inputs: Inputs) -> Inputs:
        return inputs.changed({self.key: self.read(self, inputs).cpu()})

    def select(self, inputs: Inputs, positions: torch.Tensor) -> Inputs:
        """The batch with these positions of each row; one row of them serves for all."""
        width = self.real(inputs).shape[1]
        leaves: dict[Path, Any] = {}
        for path, axis in [*self.members, (self.key, 1)]:
            leaf = leaves.get(path, inputs.leaves.get(path))
            if leaf is None or leaf.shape[axis] != width:
                continue
            shape = [-1 if i == axis else 1 for i in range(leaf.ndim)]
            if path in inputs.row_axes:
                shape[0], index = len(positions), positions
            else:  # such as a causal mask, or positions counted from 0
                index = torch.arange(positions.shape[1]).clamp(max=width - 1)
            leaves[path] = leaf.take_along_dim(index.reshape(shape).to(leaf.device), axis)
        if self.has_lengths:
            old, new = inputs.leaves[self.source], leaves[self.key].sum(1)
            leaves[self.source] = new.to(old) if torch.is_tensor(old) else new.tolist()
        return inputs.changed(leaves)

    def aligned(self, inputs: Inputs, width: int | None = None) -> Inputs:
        """With the padding on the right, since most models count positions from the left edge,
        and cut to `width`."""
        starts, _ = spans(real := self.real(inputs))
        whole = real.shape[1]
        width = whole if width is None or self.is_fixed else min(width, whole)
        if width == whole and not starts.any():
            return inputs
        return self.select(inputs, (starts[:, None] + torch.arange(width)) % whole)


def _all_real(sequence: Sequence, inputs: Inputs) -> torch.Tensor:
    return torch.ones(sequence.data(inputs).shape[:2], dtype=torch.bool)


def _before_constant_end(sequence: Sequence, inputs: Inputs) -> torch.Tensor:
    """Feature extractors for speech fill a clip up with one value, and give no mask unasked."""
    data = sequence.data(inputs)
    data = data.reshape(*data.shape[:2], -1)
    is_filling = (data == data[:, -1:, :1]).all(2).flip(1).cummin(1).values.flip(1)
    is_sure = (is_filling.sum(1, keepdim=True) > 1) | (data[:, -1, :1] == 0) | (data.shape[2] > 1)
    return ~(is_filling & is_sure & ~is_filling[:, :1])


def _filling_id(ids: torch.Tensor) -> int | None:
    """An id that stands only at one edge of the rows, in runs that chance does not explain."""
    for turned in (ids, ids.flip(1)):
        edge = int(turned[:, -1].mode().values)
        for candidate in {0, edge}:
            found = turned == candidate
            runs = found.flip(1).cummin(1).values.sum(1)
            if candidate == 0:
                is_evident = runs.max() > 1 and runs.sum() > 2
            else:
                is_evident = (runs > 1).sum() > 2 and runs.min() < runs.max()
            if is_evident and runs.sum() == found.sum() and runs.max() < ids.shape[1]:
                return candidate
    return None


def _within_lengths(sequence: Sequence, inputs: Inputs) -> torch.Tensor:
    lengths = torch.as_tensor(inputs.leaves[sequence.source]).cpu()
    return torch.arange(sequence.data(inputs).shape[1]) < lengths[:, None]


def _prefix(path: Path) -> Any:
    """What the names of one sequence's inputs have in common, where a batch has several."""
    name = name_of(path)
    return bool(_DECODER.search(name)), path[1:-1], name.partition("_")[0], name[-1:]


def _likeness(first: Path, second: Path) -> tuple[bool, ...]:
    return tuple(a == b for a, b in zip(_prefix(first), _prefix(second)))


def _same_half(first: Path, second: Path) -> bool:
    """Of an encoder-decoder of transformers."""
    return name_of(first).startswith("decoder_") == name_of(second).startswith("decoder_")


def _filling(data: torch.Tensor, mask: Any) -> int:
    """How many positions a mask sets apart, if the data hold one value in them."""
    if not torch.is_tensor(mask) or mask.shape != data.shape[:2]:
        return 0
    parts = (data.cpu()[where.cpu()] for where in (mask == 0, mask != 0))
    return max(len(part) * _is_uniform(part) for part in parts)


def has_nested_padding(inputs: Inputs) -> bool:
    """Whether a row holds several padded sequences, as one of a multiple-choice task does."""
    named = {name_of(path): leaf for path, leaf in inputs.tensors().items()}
    ids, mask = named.get("input_ids"), named.get("attention_mask")
    if ids is None or mask is None:
        return False
    return ids.ndim > 2 and ids.shape == mask.shape and not mask.all()


class Finder:
    """Finds the sequences of a model's batches."""

    def __init__(self, model: nn.Module, ignores: Ignores) -> None:
        self._ignores = ignores
        config = getattr(model, "config", None)
        tables = (m for name, m in model.named_modules() if not _NOT_WORDS.search(name))
        table = next((m for m in tables if isinstance(m, nn.Embedding)), None)
        self._padding_id = None if table is None else table.padding_idx
        if self._padding_id is None:
            self._padding_id = getattr(config, "pad_token_id", None)
        self._end_id = getattr(config, "eos_token_id", None)

    def find(self, inputs: Inputs, by_token: bool, token_width: int | None) -> list[Sequence]:
        """`token_width` is that of the labels, where there is one for each position."""
        found: list[Sequence] = []
        free = {p: leaf for p, leaf in inputs.tensors().items() if leaf.ndim > 1}
        sources = list(self._sources(inputs, free, token_width))
        if by_token and not sources:
            sources = [(path, leaf.shape[1], _all_real) for path, leaf in free.items()][:1]
        for source, width, read in sources:
            if any(source == path for other in found for path, _ in other.members):
                continue
            rivals = [s for s, w, r in sources if w == width and r == read and r != self._not_pad]
            own = self._own(inputs, free, source, rivals)
            choices = self._memberships(inputs, own, source, width, read == self._read_mask)
            if choices:
                found.append(Sequence(source, read, choices[0], choices[1:]))
                found[-1].has_lengths = read in (_within_lengths, self._if_lengths)
                free = {path: leaf for path, leaf in free.items() if path not in dict(choices[0])}
        return [*found, *self._image_sides(free)]

    @staticmethod
    def _own(
        inputs: Inputs, free: dict[Path, torch.Tensor], source: Path, rivals: list[Path]
    ) -> dict[Path, torch.Tensor]:
        """The inputs that go with `source`, and with none of the `rivals` of the same width:
        by where they hold filling, or else by their names, or else by their order."""
        rivals = [path for path in inputs.leaves if path in rivals]
        data = [p for p in inputs.tensors() if inputs.leaves[p].ndim > 1 and p not in rivals]
        main = [path for path in data if not _NOT_WORDS.search(name_of(path))]
        in_order = list(zip(main, rivals)) if len(main) == len(rivals) else []

        def fit(path: Path, rival: Path) -> tuple[int, ...]:
            filling = _filling(inputs.leaves[path], inputs.leaves[rival]) if path in main else 0
            return filling, *_likeness(path, rival), (path, rival) in in_order

        def belongs(path: Path) -> bool:
            if not _same_half(path, source) or path[0] == BESIDE:
                return False
            if path in rivals:  # a second mask of this sequence, unless it has data of its own
                return not any(fit(other, path) > fit(other, source) for other in main)
            others = [rival for rival in rivals if rival != source and _same_half(path, rival)]
            return all(fit(path, source) >= fit(path, rival) for rival in others)

        return {path: leaf for path, leaf in free.items() if path == source or belongs(path)}

    def _sources(
        self, inputs: Inputs, tensors: dict[Path, torch.Tensor], token_width: int | None
    ) -> Iterator[tuple[Path, int, Any]]:
        """What may tell of padding, with the width that it implies, the surest first."""
        if GIVEN in inputs.leaves:
            yield GIVEN, inputs.leaves[GIVEN].shape[1], lambda _, batch: batch.leaves[GIVEN]
        masks = [path for path, leaf in tensors.items() if self._may_be_mask(path, leaf)]
        masks.sort(key=lambda path: self._convention(path, tensors[path]) is None)
        for path in masks:
            if _MASK.search(name_of(path)):
                yield path, tensors[path].shape[-1], self._read_mask
        data = {p: leaf for p, leaf in tensors.items() if p[0] != BESIDE}
        data = {p: leaf for p, leaf in data.items() if not _NOT_WORDS.search(name_of(p))}
        counts = list(self._counts(inputs, data))
        for path, width in counts:
            if _LENGTHS.search(name_of(path)):
                yield path, width, _within_lengths
        for path, leaf in data.items():
            if is_ids(leaf) and path not in masks and self._padding_id is not None:
                yield path, leaf.shape[1], self._not_pad
        for path in masks:
            if not _MASK.search(name_of(path)):
                yield path, tensors[path].shape[-1], self._read_mask
        for path, width in counts:
            if not _LENGTHS.search(name_of(path)):
                yield path, width, self._if_lengths
        for path, leaf in data.items():
            if is_ids(leaf) and not _MASK.search(name_of(path)):
                yield path, leaf.shape[1], self._not_pad
            elif name_of(path) in ("input_values", "input_features"):
                yield path, max(leaf.shape[1:]), _before_constant_end
            elif token_width and token_width in leaf.shape[1:]:
                yield path, token_width, _all_real

    def _may_be_mask(self, path: Path, leaf: torch.Tensor) -> bool:
        name = name_of(path)
        if _NEVER_PADDING.search(name) or name == "pixel_mask" or leaf.is_complex():
            return False
        if leaf.ndim > 2 and not (
            _MASK.search(name) and {*leaf.shape[1:-1]} <= {1, leaf.shape[-1]}
        ):
            return False
        if (flags := _flags(leaf)) is None:
            return False
        if leaf.ndim > 2 or self._convention(path, leaf) is not None:
            return True
        return bool(((flags[:, 1:] != flags[:, :-1]).sum(1) <= 1).all())

    @staticmethod
    def _counts(inputs: Inputs, data: dict[Path, torch.Tensor]) -> Iterator[tuple[Path, int]]:
        """Inputs that may be lengths, each with the size of the axis that they would measure."""
        for path in inputs.row_axes:
            leaf, is_named = inputs.leaves[path], _LENGTHS.search(name_of(path))
            values = leaf.tolist() if getattr(leaf, "ndim", 0) == 1 else leaf
            if path[0] in (OWN, BESIDE) or not all(type(value) is int for value in values[:1]):
                continue
            alike = sorted(data, key=lambda other: _likeness(other, path), reverse=True)  # noqa: B023
            sizes = [size for other in alike for size in data[other].shape[1:]]
            sizes = [size for size in sizes if size >= max(values) and min(values) >= 0]
            if max(values) in sizes or (sizes and is_named):
                yield path, sizes[0]

    def _memberships(
        self, inputs: Inputs, own: dict[Path, torch.Tensor], source: Path, width: int, is_mask: bool
    ) -> list[list[tuple[Path, int]]]:
        """Ways in which inputs may run along a sequence, the likeliest first."""
        fitting = {p: leaf for p, leaf in own.items() if width in leaf.shape[1:]}
        masks = [p for p in fitting if _MASK.search(name_of(p)) or (is_mask and p == source)]
        data = [path for path in fitting if path not in masks]
        data = [path for path in data if fitting[path].ndim < 4] or data
        data.sort(key=lambda path: bool(_NOT_WORDS.search(name_of(path))))
        if is_mask and not re.search("att|pad", name_of(source)):
            # Beside a plain table, a mask is one of missing features.
            data = data if any(fitting[p].ndim > 2 or is_ids(fitting[p]) for p in data) else []
        shared = {
            path: leaf
            for path, leaf in inputs.leaves.items()
            if path not in inputs.row_axes and torch.is_tensor(leaf)
            if re.search("mask|position", name_of(path)) and _same_half(path, source)
        }

        def axes(path: Path) -> list[int]:
            shape = inputs.leaves[path].shape
            return [a for a in range(path not in shared, len(shape)) if shape[a] == width]

        rest = [(path, axis) for path in [*masks, *shared] for axis in axes(path)]
        rest += [(GIVEN, 1)] if source == GIVEN else []
        subsets = [data, *([p for p in data if p != out] for out in data[:0:-1]), data[:1]]
        choices = [[(p, axes(p)[i]) for p in subset] + rest for subset in subsets for i in (0, -1)]
        return [c for i, c in enumerate(choices) if data and c not in choices[:i]]

    @staticmethod
    def _image_sides(free: dict[Path, torch.Tensor]) -> Iterator[Sequence]:
        """Images of several sizes come padded, with a mask of their pixels."""
        paths = {name_of(path): path for path in free}
        mask, image = paths.get("pixel_mask"), paths.get("pixel_values")
        if (
            mask
            and image
            and free[mask].shape[1:] == free[image].shape[2:]
            and free[mask].ndim == 3
        ):
            for axis in (1, 2):

                def read(side: Sequence, inputs: Inputs, across: int = 3 - axis) -> torch.Tensor:
                    return torch.any(inputs.leaves[side.source] != 0, across)

                yield Sequence(mask, read, [(image, axis + 1), (mask, axis)])

    def _not_pad(self, sequence: Sequence, inputs: Inputs) -> torch.Tensor:
        ids = inputs.leaves[sequence.source]
        may_pad_with_end = isinstance(self._end_id, int) and self._padding_id in (
            None,
            self._end_id,
        )
        if may_pad_with_end and not sequence.is_decoders:
            ends = torch.cat([ids[:, :2], ids[:, -2:]]) == self._end_id
            if ids.shape[1] > 1 and ends.all(1).any():
                raise DataError(
                    f"{name_of(sequence.source) or 'the input'} is padded with the end token, "
                    f"which may also be real; add the tokenizer's attention_mask, or {ADVICE}"
                )
            return _all_real(sequence, inputs)
        if self._padding_id is None and (filling := _filling_id(ids)) is not None:
            if filling != 0:
                raise DataError(
                    f"{name_of(sequence.source) or 'the input'} seems to be padded with {filling}, "
                    f"which may also be real; {ADVICE}"
                )
            self._padding_id = 0
        if self._padding_id is None:
            return _all_real(sequence, inputs)
        real: torch.Tensor = ids != self._padding_id
        real[:, 0] |= sequence.is_decoders  # T5's start token is its padding
        return real

    @staticmethod
    def _if_lengths(sequence: Sequence, inputs: Inputs) -> torch.Tensor:
        """Whole numbers under no telling name are lengths if only filling lies beyond them."""
        real = _within_lengths(sequence, inputs)
        sequence.has_lengths = bool(real.all()) or _is_uniform(sequence.data(inputs)[~real])
        return real if sequence.has_lengths else _all_real(sequence, inputs)

    @staticmethod
    def _convention(path: Path, leaf: torch.Tensor) -> bool | None:
        """The flag of real positions, for the masks that transformers and torch.nn define."""
        if name_of(path).endswith("attention_mask"):
            return not (leaf.is_floating_point() and bool(leaf.max() <= 0))
        return False if name_of(path).endswith("key_padding_mask") else None

    def _read_mask(self, sequence: Sequence, inputs: Inputs) -> torch.Tensor:
        leaf, name = inputs.leaves[sequence.source].cpu(), name_of(sequence.source)
        if (flags := _flags(leaf)) is None:
            if _MASK.search(name):  # such as weights, or the numbers of packed documents
                return torch.any((leaf != 0).reshape(len(leaf), -1, leaf.shape[-1]), 1)
            return _all_real(sequence, inputs)
        flags = flags.reshape(len(flags), -1, flags.shape[-1])
        ways = {flag: (flags == flag).any(1) for flag in (True, False)}
        if leaf.is_floating_point() and leaf.min() < 0:
            return ways[False]
        if sequence.real_flag is None:
            if bool((flags == flags[0, 0, 0]).all()):
                return _all_real(sequence, inputs)
            sequence.real_flag = self._real_flag(sequence, inputs, ways)
        return (
            _all_real(sequence, inputs) if sequence.real_flag is None else ways[sequence.real_flag]
        )

    def _real_flag(
        self, sequence: Sequence, inputs: Inputs, ways: dict[bool, torch.Tensor]
    ) -> bool | None:
        """Which way a mask goes, or None if it shows no sign of being one."""
        leaf, name = inputs.leaves[sequence.source], name_of(sequence.source)
        convention, data = self._convention(sequence.source, leaf), sequence.data(inputs)
        if convention is False or (convention and leaf.dtype != torch.bool):
            return convention
        tests: list[Callable[[torch.Tensor], bool]] = [lambda real: _is_uniform(data[~real])]
        if _MASK.search(name):
            tests.insert(0, lambda real: bool(real.any(1).all()))
            tests.append(lambda real: self._ignores(sequence, inputs, real))
        for test in tests:
            if len(passed := [flag for flag, real in ways.items() if test(real)]) == 1:
                return passed[0]
        if convention or not _MASK.search(name):
            return convention
        raise DataError(
            f"it is not clear whether {name!r} marks the tokens or the padding; {ADVICE}"
        )
