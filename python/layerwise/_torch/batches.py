"""From whatever a loader yields to the arguments of the model, and the labels."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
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
from .inputs import (
    ARGUMENTS,
    BESIDE,
    KEYWORDS,
    WHOLE,
    Path,
    arrays_in,
    is_array,
    leaves_of,
    map_arrays,
    shape_of,
)
from .padding import is_ids
from .running import lacks_decoder_input
from .tokens import UNLABELLED

_BATCH_SIZE = 64
_LABEL_KEYS = ("labels", "label", "targets", "target", "y")
_MASK_KEYS = (
    "attention_mask",
    "src_key_padding_mask",
    "key_padding_mask",
    "padding_mask",
    "pad_mask",
    "mask",
)
_WORD_IDS = "word_ids"
_WHOLE_BATCH_NAMES = ("batch", "features", "sample")
_OWN_CALL = "pass forward=lambda model, batch: ... to call the model yourself"


def _with_word_ids(batch: Any) -> Any:
    """A fast tokenizer's output knows the word of each token, which a plain dict would lose."""
    if isinstance(batch, (tuple, list)) and batch and isinstance(batch[0], Mapping):
        return (_with_word_ids(batch[0]), *batch[1:])
    if not getattr(batch, "encodings", None) or _WORD_IDS in batch:
        return batch
    ids = [[-1 if word is None else word for word in row.word_ids] for row in batch.encodings]
    return {**batch, _WORD_IDS: torch.tensor(ids)}


def _slices(whole: Any, by_token: bool) -> list[Any]:
    parts = whole if isinstance(whole, tuple) else (whole,)
    columns = ([part] if isinstance(part, list) else arrays_in(part) for part in parts)
    lengths = sorted({len(column) for some in columns for column in some})
    if len(lengths) != 1:
        raise DataError(f"the inputs and labels need one number of rows, and have {lengths}")

    def cut(value: Any, rows: slice) -> Any:
        if isinstance(value, Mapping):
            return {key: cut(item, rows) for key, item in value.items()}
        return value[rows]

    parts = tuple(map(_with_word_ids, parts)) if by_token else parts
    spans = (slice(start, start + _BATCH_SIZE) for start in range(0, lengths[0], _BATCH_SIZE))
    batches = [tuple(cut(part, rows) for part in parts) for rows in spans]
    return batches if isinstance(whole, tuple) else [batch[0] for batch in batches]


def _is_whole(loader: Any) -> bool:
    """Whether it holds all rows at once, as an array or a tuple or dict of arrays does."""
    is_columns = isinstance(loader, tuple) and any(
        is_array(part)
        or (isinstance(part, list) and (np.isscalar(part[0]) or isinstance(loader[0], Mapping)))
        for part in loader
    )
    return is_columns or is_array(loader) or isinstance(loader, Mapping)


def _is_inputs_and_labels(items: list[Any]) -> bool:
    """Whether a list is [X, Y]: of one length, but too unlike to be two batches."""
    if len(items) != 2 or not is_array(items[0]) or not items[0].ndim:
        return False
    inputs, labels = items
    if not is_array(labels):
        is_list = isinstance(labels, list) and len(labels) == len(inputs)
        return is_list and all(map(np.isscalar, labels))
    alike = (labels.ndim, labels.dtype) == (inputs.ndim, inputs.dtype)
    return labels.shape[:1] == inputs.shape[:1] and not alike


def with_labels(loader: Any, labels: Any, by_token: bool) -> tuple[Any, Any]:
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
    values = labels if is_array(labels) or by_token else np.asarray(labels)
    if not _is_whole(loader) or getattr(values, "ndim", 1) == 0:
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


def as_batches(loader: Any, by_token: bool) -> Iterable[Any]:
    """A loader as it is. A data set, an array, or a tuple or dict of arrays is cut into batches."""
    if isinstance(loader, Dataset) and not isinstance(loader, IterableDataset):
        loader = DataLoader(loader, _BATCH_SIZE)
    if _is_whole(loader):
        return _slices(loader, by_token)
    batches: Iterable[Any] = loader
    return batches


@dataclass
class Batch:
    """A batch, taken apart."""

    arguments: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    tree: dict[str, Any] = field(default_factory=dict)  # the inputs, under what they are for
    main: Path | None = None  # the first of them
    labels: Any = None
    mask: torch.Tensor | None = None  # the user's, true on the real positions
    word_ids: Any = None

    def count(self, row_axes: Mapping[Path, int]) -> int:
        """Its rows. The labels go first, since a model may take its samples along another axis."""
        shape = shape_of(leaves_of(self.tree)[self.main]) if self.main else ()
        if getattr(self.labels, "ndim", 0) == 1 or (
            getattr(self.labels, "ndim", 0) and self.labels.shape[:2] != shape[:2]
        ):
            return len(self.labels)
        if self.main and shape:
            return shape[row_axes.get(self.main, 0)]
        for part in (self.labels, *self.arguments):
            if part is not None:
                return len(part)
        raise DataError(f"a batch holds no tensor; {_OWN_CALL}")

    def label_array(self) -> NDArray[Any]:
        labels = self.labels
        if isinstance(labels, Mapping):
            raise DataError(
                f"the labels are a dict of {list(labels)}; pass labels=lambda batch: ..."
            )
        if isinstance(labels, (list, tuple)) and getattr(labels[0], "shape", ()) == (
            self.count({}),
        ):
            # A DataLoader turns each sample's list of targets into a list of columns.
            labels = torch.stack(list(map(torch.as_tensor, labels)), 1)
        if isinstance(labels, torch.Tensor):
            labels = labels.detach().cpu()
            labels = (labels.float() if labels.dtype == torch.bfloat16 else labels).numpy()
        values = np.array(labels, ndmin=1)
        if values.ndim == 2 and values.dtype.kind == "i" and self._are_for_tokens(values):
            raise DataError(
                'the labels are one for each token; pass rows="tokens" for a row each, labels=KEY '
                "for one label a sample, or labels=False for none"
            )
        return values

    def _are_for_tokens(self, labels: NDArray[Any]) -> bool:
        inputs = leaves_of(self.tree).get(self.main or ())
        if inputs is None or shape_of(inputs)[:2] != labels.shape or labels.shape[1] == 1:
            return False
        is_ids = torch.is_tensor(inputs) and not inputs.is_floating_point()
        return bool((labels == UNLABELLED).any() or (is_ids and labels.max() > 1))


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
    values = item.tolist() if is_array(item) else item
    return (
        isinstance(values, (list, tuple))
        and all(isinstance(value, (int, str)) for value in values)
        and len(set(values)) == len(values)
    )


def _describe(items: list[Any]) -> str:
    shapes = (tuple(item.shape) if is_array(item) else type(item).__name__ for item in items)
    return ", ".join(f"{position}: {shape}" for position, shape in enumerate(shapes))


class Reader:
    """Takes batches apart for one model, by the names and number of its parameters."""

    def __init__(
        self,
        model: torch.nn.Module,
        labels: Any,
        mask: Any,
        own_call: bool,
        gathers: bool,
        by_token: bool,
    ) -> None:
        if not (mask is None or callable(mask)):
            raise ArgumentError("`mask` takes a function of the batch, true on the real positions")
        self._model, self._labels, self._mask = model, labels, mask
        self._own_call, self._gathers, self._by_token = own_call, gathers, by_token
        self._warned = False
        every = inspect.signature(model.forward).parameters.values()
        self._open = any(p.kind == p.VAR_KEYWORD for p in every)
        named = [p for p in every if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        self._names = [p.name for p in named]
        self._required = [p.name for p in named if p.default is p.empty]
        # A parameter such as `return_features=False` is a setting, and takes no item of a batch.
        inputs = takewhile(lambda p: p.default is p.empty or p.default is None, named)
        self._most_inputs = len(list(inputs))

    def with_word_ids(self, raw: Any) -> Any:
        return _with_word_ids(raw) if self._by_token else raw

    def read(self, raw: Any) -> Batch:
        tensors = map_arrays(self.with_word_ids(raw), self._tensor)
        batch = Batch()
        if isinstance(tensors, Mapping):
            self._split_dict(tensors, batch)
        elif isinstance(tensors, (tuple, list)) and not isinstance(tensors[0], str):
            self._split_tuple(list(tensors), batch)
        else:
            batch.arguments = [tensors]
        if callable(self._labels):
            batch.labels = self._labels(raw)
        if self._mask:
            batch.mask = torch.as_tensor(self._mask(raw)).cpu() != 0
        if self._own_call:
            batch.tree = {WHOLE: tensors}
        else:
            self._feed_decoder(batch)
            names = [*self._names, *range(len(batch.arguments))]
            arguments = dict(zip(names, batch.arguments))
            batch.tree = {ARGUMENTS: arguments, KEYWORDS: batch.keywords, **batch.tree}
        leaves = {p: x for p, x in leaves_of(batch.tree).items() if x is not batch.labels}
        arrays = [path for path, leaf in leaves.items() if getattr(leaf, "ndim", 0)]
        batch.main = next(iter(arrays or leaves), None)
        if batch.mask is not None and (batch.mask.ndim != 2 or not arrays):
            raise DataError(f"`mask` must give rows by positions, not {tuple(batch.mask.shape)}")
        if self._labels is False:
            batch.labels = None
        return batch

    def _feed_decoder(self, batch: Batch) -> None:
        """An encoder-decoder of transformers makes its decoder's input from the labels."""
        labels = batch.labels
        takes_target = hasattr(self._model, "generate") and lacks_decoder_input(
            self._model, batch.keywords
        )
        if takes_target and torch.is_tensor(labels) and is_ids(labels):
            shift = getattr(self._model, "prepare_decoder_input_ids_from_labels", self._shift)
            batch.keywords["decoder_input_ids"] = shift(labels=labels)
            batch.keywords.setdefault("decoder_attention_mask", (batch.labels != UNLABELLED).long())
            batch.labels = batch.labels if self._by_token else None

    def _shift(self, labels: torch.Tensor) -> torch.Tensor:
        config: Any = self._model.config
        ids = labels.roll(1, 1)
        ids[:, 0] = config.decoder_start_token_id
        return ids.masked_fill(ids == UNLABELLED, config.pad_token_id or 0)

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
        batch.word_ids = items.get(_WORD_IDS)
        ours = (key, _WORD_IDS)
        inputs = {k: v for k, v in items.items() if k not in ours or k in self._required}
        arrays = {k: v for k, v in inputs.items() if arrays_in(v)}
        batch.keywords = {k: v for k, v in inputs.items() if k in self._names}
        others = [v for k, v in arrays.items() if k not in self._names and k not in _MASK_KEYS]
        missing = [name for name in self._required if name not in batch.keywords]
        if self._own_call or (self._open and not self._names):
            batch.keywords = arrays
        elif batch.keywords and not missing:
            if self._open:
                batch.keywords.update({k: v for k, v in arrays.items() if k not in _LABEL_KEYS})
        elif len(self._names) == 1 and self._names[0] in _WHOLE_BATCH_NAMES:
            batch.arguments = [dict(items)]
        elif len(images := [v for v in others if getattr(v, "ndim", 0) > 1] or others) == 1:
            batch.arguments = images
        else:
            raise DataError(
                f"the batches have the keys {list(items)}, but the model takes {self._names}; "
                + _OWN_CALL
            )
        masks = [key for key in _MASK_KEYS if key in arrays and key not in batch.keywords]
        batch.tree[BESIDE] = {key: arrays[key] for key in masks}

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


def shares_done(batches: Any) -> Iterator[tuple[Any, float]]:
    """Each batch with the share that is done after it, or 0 where the length is not known."""
    try:
        total = len(batches)
    except TypeError:
        total = 0
    for done, batch in enumerate(batches, 1):
        yield batch, min(1, done / total) if total else 0
