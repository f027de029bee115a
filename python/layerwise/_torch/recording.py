"""One pass over a loader, into a store."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._captured import LayerName, with_groups
from .._errors import ArgumentError, DataError
from .._progress import Progress, reporting
from . import pooling, selection
from .batches import Reader, as_batches, shares_done, with_labels
from .inputs import map_arrays
from .recorder import Recorder
from .running import Runner, keeping_random_state, unwrap
from .store import Store


@dataclass
class Request:
    """The arguments of `capture`."""

    layers: Any
    pool: Any
    samples: int | None
    labels: Any
    forward: Any
    progress: Progress
    rows: str = "samples"
    mask: Any = None
    seed: int = 0
    exact: bool = False  # a name means one call, and not all calls of its module
    gathers_labels: bool = True

    def reader(self, model: torch.nn.Module) -> Reader:
        own_call, by_token = self.forward is not None, self.rows == "tokens"
        return Reader(model, self.labels, self.mask, own_call, self.gathers_labels, by_token)


@dataclass
class _Gathered:
    """What goes with the rows so far."""

    rows: int = 0
    sequences: int = 0
    names: dict[str, LayerName] = field(default_factory=dict)
    labels: list[NDArray[Any]] = field(default_factory=list)
    groups: list[NDArray[Any]] = field(default_factory=list)

    def joined_labels(self) -> NDArray[Any] | None:
        if self.labels and sum(map(len, self.labels)) != self.rows:
            raise DataError("some batches have labels and others have none")
        if len({part.shape[1:] for part in self.labels}) > 1:
            raise DataError(
                "the labels' shape changes from batch to batch, as that of token labels does; pass "
                'rows="tokens", labels=KEY for one label a sample, or labels=False for none'
            )
        return np.concatenate(self.labels) if self.labels else None


def _recorder(
    model: torch.nn.Module, request: Request, pools: list[Any]
) -> tuple[Runner, Recorder]:
    if request.rows not in ("samples", "tokens"):
        raise ArgumentError(f'`rows` takes "samples" or "tokens", not {request.rows!r}')
    if not isinstance(request.seed, (int, np.integer)):
        raise ArgumentError(f"`seed` takes a whole number, not {request.seed!r}")
    pooling.check(pools, request.rows == "tokens")
    layers = request.layers
    asked = selection.candidates(model) if layers is None else selection.resolve(model, layers)
    runner = Runner(model, asked, request.exact, request.forward, int(request.seed))
    return runner, Recorder(runner, layers, pools, request.rows == "tokens")


def record(
    model: Any, loader: Any, request: Request, store: Store
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    model = unwrap(model)
    is_list = isinstance(request.pool, (list, tuple))
    pools = list(dict.fromkeys(request.pool)) if is_list else [request.pool]
    runner, recorder = _recorder(model, request, pools)
    loader, request.labels = with_labels(loader, request.labels, request.rows == "tokens")
    reader, so_far = request.reader(model), _Gathered()
    with reporting(request.progress) as report, runner.attached():
        report("capturing", 0)
        for raw, share in shares_done(as_batches(loader, request.rows == "tokens")):
            batch = reader.read(raw)
            if batch.count({}) == 0:
                continue
            pooled, words = recorder.record(batch)
            room = request.samples - so_far.rows if request.samples else None
            if words:
                so_far.groups.append(words.rows[:room] + so_far.sequences)
                so_far.sequences += len(words.numbers)
            if not pooled:
                continue
            if batch.labels is not None and request.gathers_labels:
                labels = batch.label_array() if words is None else words.labels
                so_far.labels.append(np.asarray(labels)[:room])
            names = {}
            for layer, tables in pooled.items():
                for pool, table in zip(pools, tables):
                    text = f"{layer}@{pool}" if len(tables) > 1 else layer
                    names[text] = so_far.names.get(text) or LayerName(
                        text, layer, pool, request.rows
                    )
                    store.append(text, table[:room].numpy())
            for text in so_far.names.keys() - names.keys():
                store.drop(text)
            store.spill()
            so_far.names, so_far.rows = names, so_far.rows + len(table[:room])
            report("capturing", max(share, so_far.rows / (request.samples or np.inf)))
            if so_far.rows == request.samples:
                break
    if so_far.rows == 0:
        spent = "the loader gave no batch; a generator is spent after one pass"
        raise DataError("no token has a label" if so_far.sequences else spent)
    layers: dict[str, NDArray[Any]] = {so_far.names[n]: x for n, x in store.arrays().items()}
    if so_far.groups:
        return layers, with_groups(layers, so_far.joined_labels(), np.concatenate(so_far.groups))
    return layers, so_far.joined_labels()


def hold(model: Any, loader: Any, request: Request) -> list[Any]:
    """Copies of the loader's first batches."""
    loader, request.labels = with_labels(loader, request.labels, request.rows == "tokens")
    reader = request.reader(unwrap(model))
    batches, rows = [], 0
    with keeping_random_state():
        for raw in as_batches(loader, request.rows == "tokens"):
            kept = reader.with_word_ids(raw)
            batches.append(
                map_arrays(kept, lambda a: a.clone() if torch.is_tensor(a) else a.copy())
            )
            rows += reader.read(raw).count({})
            if request.samples and rows >= request.samples:
                break
    return batches
