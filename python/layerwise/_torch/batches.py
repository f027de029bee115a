"""From whatever a loader yields to a call of the model, a padding mask and labels."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import (
    DataLoader,
    Dataset,
    IterableDataset,
    RandomSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)

from .._arrays import is_path
from .._errors import ArgumentError, DataError

_BATCH_SIZE = 64
_LABEL_KEYS = ("labels", "label", "targets", "target", "y")
_TRUE_FOR_PADDING = ("src_key_padding_mask", "key_padding_mask", "padding_mask", "pad_mask")
_MASK_KEYS = ("attention_mask", *_TRUE_FOR_PADDING, "mask")
_WHOLE_BATCH_NAMES = ("batch", "features", "sample")
_OWN_CALL = "pass forward=lambda model, batch: ... to call the model yourself"


def _is_array(value: object) -> bool:
    return isinstance(value, (torch.Tensor, np.ndarray))


def map_arrays(value: Any, change: Any) -> Any:
    """`value` with `change` applied to the tensors and arrays within, at any depth."""
    if _is_array(value):
        return change(value)
    if isinstance(value, Mapping):
        return {key: map_arrays(item, change) for key, item in value.items()}
    if type(value) in (tuple, list):
        return type(value)(map_arrays(item, change) for item in value)
    if isinstance(value, tuple) and not isinstance(value, torch.nn.utils.rnn.PackedSequence):
        return type(value)(*(map_arrays(item, change) for item in value))
    return value


def _arrays_in(value: Any) -> list[Any]:
    found: list[Any] = []
    map_arrays(value, found.append)
    return found


def _slices(whole: Any) -> list[Any]:
    lengths = sorted({len(array) for array in _arrays_in(whole)})
    if len(lengths) != 1:
        raise DataError(f"the inputs and labels need one number of rows, and have {lengths}")

    def cut(value: Any, rows: slice) -> Any:
        if isinstance(value, Mapping):
            return {key: cut(item, rows) for key, item in value.items()}
        return value[rows]

    parts = whole if isinstance(whole, tuple) else (whole,)
    spans = (slice(start, start + _BATCH_SIZE) for start in range(0, lengths[0], _BATCH_SIZE))
    batches = [tuple(cut(part, rows) for part in parts) for rows in spans]
    return batches if isinstance(whole, tuple) else [batch[0] for batch in batches]


def _is_whole(loader: Any) -> bool:
    """Whether it holds all rows at once, as an array or a tuple or dict of arrays does."""
    is_columns = isinstance(loader, tuple) and any(
        _is_array(part) or (isinstance(part, list) and np.isscalar(part[0])) for part in loader
    )
    return is_columns or _is_array(loader) or isinstance(loader, Mapping)


def _is_inputs_and_labels(items: list[Any]) -> bool:
    """Whether a list is [X, Y]: of one length, but too unlike to be two batches."""
    if len(items) != 2 or not _is_array(items[0]) or not items[0].ndim:
        return False
    inputs, labels = items
    if not _is_array(labels):
        is_list = isinstance(labels, list) and len(labels) == len(inputs)
        return is_list and all(map(np.isscalar, labels))
    alike = (labels.ndim, labels.dtype) == (inputs.ndim, inputs.dtype)
    return labels.shape[:1] == inputs.shape[:1] and not alike


def with_labels(loader: Any, labels: Any) -> tuple[Any, Any]:
    """The loader and the place of its labels. Labels that are given as values join the inputs."""
    if is_path(loader):
        raise ArgumentError(
            f"the loader is the path {str(loader)!r}; open it first, as with layerwise.load or a "
            "data set"
        )
    if isinstance(loader, list) and _is_inputs_and_labels(loader):
        loader = tuple(loader)
    if isinstance(labels, np.integer):
        return loader, int(labels)
    if labels is None or isinstance(labels, (int, str)) or callable(labels):
        return loader, labels
    values = labels if _is_array(labels) else np.asarray(labels)
    if not (_is_whole(loader) and values.ndim):
        raise ArgumentError(
            "`labels` takes an array only beside inputs that are arrays; with a loader or a data "
            "set, let it yield the labels, and give their position or key"
        )
    inputs = loader if isinstance(loader, tuple) else (loader,)
    return (*inputs, values), len(inputs)


def shuffles(loader: Any) -> bool:
    batcher = getattr(loader, "batch_sampler", None) or getattr(loader, "sampler", None)
    sampler = getattr(batcher, "sampler", batcher)
    kinds = (RandomSampler, SubsetRandomSampler, WeightedRandomSampler)
    return isinstance(sampler, kinds) or getattr(sampler, "shuffle", False) is True


def as_batches(loader: Any) -> Iterable[Any]:
    """A loader as it is. A data set, an array, or a tuple or dict of arrays is cut into batches."""
    if isinstance(loader, Dataset) and not isinstance(loader, IterableDataset):
        loader = DataLoader(loader, _BATCH_SIZE)
    if _is_whole(loader):
        return _slices(loader)
    batches: Iterable[Any] = loader
    return batches


@dataclass
class Batch:
    """A batch on the model's device, taken apart."""

    whole: Any
    arguments: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    labels: Any = None
    mask: torch.Tensor | None = None  # rows by positions, true where there is a token

    @property
    def main_input(self) -> Any:
        return next(iter(_arrays_in([self.arguments, self.keywords])), None)

    @property
    def rows(self) -> int:
        # The labels go first, since a model may take its samples along the second axis.
        labels = self.labels if getattr(self.labels, "ndim", 0) else None
        for part in (labels, self.mask, self.main_input, self.labels, *self.arguments):
            if part is not None:
                return len(part)
        raise DataError(f"a batch holds no tensor; {_OWN_CALL}")

    def label_array(self) -> NDArray[Any]:
        labels = self.labels
        if isinstance(labels, Mapping):
            raise DataError(
                f"the labels are a dict of {list(labels)}; pass labels=lambda batch: ..."
            )
        if isinstance(labels, (list, tuple)) and getattr(labels[0], "shape", ()) == (self.rows,):
            # A DataLoader turns each sample's list of targets into a list of columns.
            labels = torch.stack(list(map(torch.as_tensor, labels)), 1)
        if isinstance(labels, torch.Tensor):
            labels = labels.detach().cpu()
            labels = (labels.float() if labels.dtype == torch.bfloat16 else labels).numpy()
        return np.array(labels, ndmin=1)


def _is_like_mask(value: Any, inputs: Any) -> bool:
    return (
        isinstance(value, torch.Tensor)
        and isinstance(inputs, torch.Tensor)
        and value.ndim == 2
        and value.shape == inputs.shape[:2]
        and bool(((value == 0) | (value == 1)).all())
    )


def _names_rows(item: Any) -> bool:
    """Whether it looks like indices or paths: whole numbers or texts, of which none repeats."""
    values = item.tolist() if _is_array(item) else item
    return (
        isinstance(values, (list, tuple))
        and all(isinstance(value, (int, str)) for value in values)
        and len(set(values)) == len(values)
    )


def _describe(items: list[Any]) -> str:
    shapes = (tuple(item.shape) if _is_array(item) else type(item).__name__ for item in items)
    return ", ".join(f"{position}: {shape}" for position, shape in enumerate(shapes))


class Reader:
    """Takes batches apart for one model, by the names and number of its parameters."""

    def __init__(self, model: torch.nn.Module, labels: Any, own_call: bool, gathers: bool) -> None:
        self._labels, self._own_call, self._gathers = labels, own_call, gathers
        self._warned = False
        every = inspect.signature(model.forward).parameters.values()
        self._open = any(p.kind == p.VAR_KEYWORD for p in every)
        named = [p for p in every if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        self._names = [p.name for p in named]
        self._required = [p.name for p in named if p.default is p.empty]
        # A parameter such as `return_features=False` is a setting, and takes no item of a batch.
        inputs = takewhile(lambda p: p.default is p.empty or p.default is None, named)
        self._most_inputs = len(list(inputs))
        tensors = [t for t in chain(model.parameters(), model.buffers()) if not t.is_meta]
        self._device = tensors[0].device if tensors else None
        self._dtype = next((p.dtype for p in model.parameters() if p.is_floating_point()), None)
        table = next((m for m in model.modules() if isinstance(m, torch.nn.Embedding)), None)
        self._padding_id = None if table is None else table.padding_idx

    def _place(self, array: Any) -> Any:
        if isinstance(array, np.ndarray):
            return array
        # A copy, as a model may change its input in place.
        return array.to(self._device, self._dtype if array.is_floating_point() else None, copy=True)

    def read(self, raw: Any) -> Batch:
        tensors = map_arrays(raw, self._tensor)
        batch = Batch(tensors)
        if isinstance(tensors, Mapping):
            self._split_dict(tensors, batch)
        elif isinstance(tensors, (tuple, list)) and not isinstance(tensors[0], str):
            self._split_tuple(list(tensors), batch)
        else:
            batch.arguments = [tensors]
        if callable(self._labels):
            batch.labels = self._labels(raw)
        # The labels were set aside first, so they keep their precision in a float16 model.
        if self._own_call:
            batch.whole = map_arrays(tensors, self._place)
        else:
            batch.arguments = map_arrays(batch.arguments, self._place)
            batch.keywords = map_arrays(batch.keywords, self._place)
        self._find_mask(batch)
        return batch

    @staticmethod
    def _tensor(array: Any) -> Any:
        is_numeric = isinstance(array, np.ndarray) and array.dtype.kind in "biufc"
        return torch.from_numpy(np.array(array)) if is_numeric else array

    def _split_dict(self, items: Mapping[str, Any], batch: Batch) -> None:
        key = next((key for key in _LABEL_KEYS if key in items), None)
        if isinstance(self._labels, str):
            key = self._labels
            if key not in items:
                raise ArgumentError(f"the batches have no {key!r}; their keys are {list(items)}")
        if key is not None:
            batch.labels = items[key]
        inputs = {k: v for k, v in items.items() if k != key or k in self._required}
        arrays = {k: v for k, v in inputs.items() if _arrays_in(v)}
        batch.keywords = {k: v for k, v in inputs.items() if k in self._names}
        batch.mask = _mask_among(inputs)
        others = [v for k, v in arrays.items() if k not in self._names and k not in _MASK_KEYS]
        missing = [name for name in self._required if name not in batch.keywords]
        if self._own_call or (self._open and not self._names):
            batch.keywords = arrays
        elif batch.keywords and not missing:
            if self._open and "attention_mask" in arrays:
                batch.keywords["attention_mask"] = arrays["attention_mask"]
        elif len(self._names) == 1 and self._names[0] in _WHOLE_BATCH_NAMES:
            batch.arguments = [dict(items)]
        elif len(images := [v for v in others if getattr(v, "ndim", 0) > 1] or others) == 1:
            batch.arguments = images
        else:
            raise DataError(
                f"the batches have the keys {list(items)}, but the model takes {self._names}; "
                + _OWN_CALL
            )

    def _split_tuple(self, items: list[Any], batch: Batch) -> None:
        if isinstance(items[0], Mapping):
            self._split_dict(items[0], batch)
            count = 1
        else:
            count = self._take_inputs(items, batch)
        if type(self._labels) is int:
            if not -len(items) <= self._labels < len(items):
                raise ArgumentError(f"labels={self._labels}, but a batch has {len(items)} items")
            batch.labels = items[self._labels]
        elif isinstance(self._labels, str) and batch.labels is None:
            holders = [i for i in items[count:] if isinstance(i, Mapping) and self._labels in i]
            if not holders:
                raise ArgumentError(f"the batches have no {self._labels!r}; give a position")
            batch.labels = holders[0][self._labels]
        elif count < len(items) and not isinstance(self._labels, str):
            could_be_input = len(items) - count > 1 and self._most_inputs > count
            if could_be_input and self._labels is None:
                self._doubt_labels(items, count)
            batch.labels = items[count]

    def _doubt_labels(self, items: list[Any], count: int) -> None:
        """The item after the `count` that the model needs may be the labels or a further input."""
        likely = max(
            (i for i in range(count, len(items)) if not _names_rows(items[i])), default=count
        )
        advice = f"give the labels' position, probably labels={likely} (items {_describe(items)})"
        if self._gathers:
            raise DataError(f"it is not clear which item of a batch holds the labels; {advice}")
        if likely > count and not self._own_call and not self._warned:
            warnings.warn(
                f"item {count} of a batch is not passed to the model; if it is an input, {advice}",
                stacklevel=6,
            )
        self._warned = True  # the first batch speaks for all

    def _take_inputs(self, items: list[Any], batch: Batch) -> int:
        """Moves the leading items that the model takes into the call, and returns their number."""
        count = max(1, len(self._required))
        if type(self._labels) is int:
            count = max(count, min(self._labels % len(items), self._most_inputs))
        mask_name = next((name for name in _MASK_KEYS if name in self._names), None)
        if mask_name and len(items) > 1 and _is_like_mask(items[1], items[0]) and count <= 2:
            batch.arguments, batch.keywords = items[:1], {mask_name: items[1]}
            return 2
        batch.arguments = items[:count]
        return count

    def _find_mask(self, batch: Batch) -> None:
        given = _mask_among({**dict(zip(self._names, batch.arguments)), **batch.keywords})
        tokens = batch.main_input
        if given is not None:
            batch.mask = given
            if not self._own_call:
                _move_padding_right(batch, given)
        elif batch.mask is None and self._padding_id is not None and _are_token_ids(tokens):
            batch.mask = (tokens if len(tokens) == batch.rows else tokens.T) != self._padding_id


def _has_axes(value: Any, count: int) -> bool:
    return isinstance(value, torch.Tensor) and value.ndim == count


def _are_token_ids(value: Any) -> bool:
    return _has_axes(value, 2) and not value.is_floating_point()


def _mask_among(inputs: Mapping[str, Any]) -> torch.Tensor | None:
    sequences = [v.shape[:2] for v in inputs.values() if _are_token_ids(v) or _has_axes(v, 3)]
    for name in _MASK_KEYS:
        value: Any = inputs.get(name)
        if _has_axes(value, 2):
            # So plain a name may also mean missing features, or a causal mask.
            if name == "mask" and sequences.count(value.shape) <= _are_token_ids(value):
                continue
            marked = value != 0
            # A plain "mask" goes either way, but only one that marks padding has an empty row.
            marks_padding = name in _TRUE_FOR_PADDING or (
                name == "mask" and not bool(marked.any(1).all())
            )
            return ~marked if marks_padding else marked
    return None


def _move_padding_right(batch: Batch, mask: torch.Tensor) -> None:
    """Most models count positions from the left edge, so padding there would change the values."""
    is_left_padded = not bool(mask[:, 0].all()) and bool((mask[:, 1:] >= mask[:, :-1]).all())
    inputs = _arrays_in([batch.arguments, batch.keywords])
    # With the samples along the second axis, only the mask would fit, and move.
    if not is_left_padded or sum(tensor.shape[:2] == mask.shape for tensor in inputs) < 2:
        return
    positions = torch.arange(mask.shape[1], device=mask.device)
    order = (positions + mask.int().argmax(1, keepdim=True)) % mask.shape[1]
    rows = torch.arange(len(mask), device=mask.device)[:, None]

    def rotate(tensor: Any) -> Any:
        return tensor[rows, order] if tensor.shape[:2] == mask.shape and tensor.ndim < 4 else tensor

    batch.arguments = map_arrays(batch.arguments, rotate)
    for name, value in batch.keywords.items():
        if not name.startswith("decoder_"):
            batch.keywords[name] = map_arrays(value, rotate)
    batch.mask = rotate(mask)


def shares_done(batches: Any) -> Iterator[tuple[Any, float]]:
    """Each batch with the share that is done after it, or 0 where the length is not known."""
    try:
        total = len(batches)
    except TypeError:
        total = 0
    for done, batch in enumerate(batches, 1):
        yield batch, min(1, done / total) if total else 0
