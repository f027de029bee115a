"""One pass over a loader, with hooks on the chosen modules."""

from __future__ import annotations

import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from .._errors import ArgumentError, DataError
from .._progress import Progress, reporting
from .._store import Store
from . import pooling, selection
from .batches import Batch, Reader, as_batches, map_arrays, shares_done, with_labels
from .probing import Probe


@dataclass
class Request:
    """The arguments of `capture`."""

    layers: Any
    pool: Any
    samples: int | None
    labels: Any
    forward: Any
    progress: Progress
    exact: bool = False  # a name means one call, and not all calls of its module
    gathers_labels: bool = True


class _Enough(BaseException):
    """Ends a forward pass whose remaining layers nobody asked for."""


def unwrap(model: Any) -> nn.Module:
    """The module within torch.compile and data parallelism, whose hooks run plainly and once."""
    if not isinstance(model, nn.Module):
        raise ArgumentError(f"the model must be a torch.nn.Module, not {type(model).__name__}")
    if isinstance(model, torch.jit.ScriptModule):
        raise ArgumentError("TorchScript runs no hooks; pass the module that it was made from")
    if isinstance(model, (nn.DataParallel, nn.parallel.DistributedDataParallel)):
        return unwrap(model.module)
    return unwrap(model._orig_mod) if hasattr(model, "_orig_mod") else model


@contextmanager
def _evaluating(model: nn.Module) -> Iterator[None]:
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(modes[0][1])
        for module, training in modes:
            module.training = training


class _Recorder:
    """Gives the pooled layers of a batch. The first batch settles which layers there are."""

    def __init__(self, model: nn.Module, request: Request) -> None:
        self._model, self._request = model, request
        self._automatic = request.layers is None
        self._asked: dict[str, Any] = (
            selection.candidates(model)
            if self._automatic
            else selection.resolve(model, request.layers)
        )
        self._kept: list[str] | None = None
        self._poolers: dict[str, pooling.Pooler] = {}
        self._modules: dict[str, nn.Module] = {}
        self._probe: Probe | None = None

    def attach(self, hooks: ExitStack) -> None:
        for module in self._model.modules():
            if isinstance(module, nn.MultiheadAttention) or not any(module.children()):
                hooks.enter_context(module.register_forward_hook(self._notice))
        for module in {id(m): m for m in self._asked.values() if m is not None}.values():
            asked = [name for name, other in self._asked.items() if other is module]
            hooks.enter_context(module.register_forward_hook(partial(self._hook, asked)))

    def _notice(self, module: nn.Module, _: Any, output: Any) -> None:
        self._clues.notice(module)
        if self._probe:
            self._probe.see_module(module, output)

    def _hook(self, asked: list[str], module: nn.Module, _: Any, output: Any) -> None:
        self._calls[id(module)] += 1
        call = self._calls[id(module)]
        names = selection.call_names(self._model, asked[0].partition("#")[0], module)
        name = names[call - 1] if call <= len(names) else f"{names[0]}#{call}"
        every_call = not self._request.exact and any("#" not in other for other in asked)
        if every_call or name in asked:
            self._modules[name] = module
            self._take(name, output, self._request.pool)

    def _take(self, name: str, output: Any, pool: Any) -> None:
        if self._kept is not None and name not in self._kept:
            return
        if self._probe:
            self._probe.see_layer(name, output)
            return
        pooler = self._poolers.setdefault(name, pooling.Pooler(name, pool))
        try:
            self._found[name] = pooler(output, self._batch.rows, self._batch.mask, self._clues)
        except pooling.Unusable as reason:
            self._reasons[name] = str(reason)
        if self._kept and not self._automatic and len(self._found) == len(self._kept):
            raise _Enough

    def _pass(self, batch: Batch) -> object:
        self._batch, self._clues = batch, pooling.Clues()
        self._calls: Counter[int] = Counter()
        self._found: dict[str, torch.Tensor] = {}
        self._reasons: dict[str, str] = {}
        with suppress(_Enough):
            if self._asked.get(selection.INPUT, self._model) is None:
                pool = "none" if self._request.pool == "auto" else self._request.pool
                self._take(selection.INPUT, batch.main_input, pool)
            if self._request.forward:
                return self._request.forward(self._model, batch.whole)
            return self._call_model(batch)
        return None

    def _call_model(self, batch: Batch) -> object:
        try:
            return self._model(*batch.arguments, **batch.keywords)
        except RuntimeError as error:
            # Some models scale 8-bit pixels themselves, so they are not refused beforehand.
            if getattr(batch.main_input, "dtype", None) != torch.uint8:
                raise
            raise DataError(
                f"the model failed on inputs of uint8 ({error}); make them floats, and scale "
                "them as in training"
            ) from error

    def _settle_axes(self, read: Callable[[], Batch]) -> bool:
        """Checks the axes that the last pass had to guess, and says whether one was wrong."""
        open_axes = {
            name: pooler
            for name, pooler in self._poolers.items()
            if pooler.sample_axis is None and pooler.guessed_axis is not None
        }
        if not open_axes:
            return False
        found, reasons = self._found, self._reasons
        self._probe = probe = Probe(read())
        with suppress(Exception):  # a model may insist on its batch size; the guesses then stand
            probe.see_result(self._pass(probe.batch))
        self._probe, self._found, self._reasons = None, found, reasons
        for name, pooler in open_axes.items():
            axis = probe.sample_axis(name)
            pooler.sample_axis = pooler.guessed_axis if axis is None else axis
        return any(pooler.sample_axis != pooler.guessed_axis for pooler in open_axes.values())

    def _warn_dropped(self, name: str, why: str) -> None:
        warnings.warn(f"layer {name!r} is left out, as it {why}", stacklevel=5)

    def run(self, read: Callable[[], Batch], batch: Batch) -> dict[str, torch.Tensor]:
        """`read` gives the batch afresh, since a pass may change its inputs in place."""
        self._pass(batch)
        if self._settle_axes(read):
            self._pass(read())
        if self._kept is None:
            self._kept = self._choose() if self._automatic else self._confirm()
            for name, why in self._reasons.items():
                # A table of positions, or a module without weights, is no loss.
                module = self._modules.get(name)
                is_table = isinstance(module, nn.Embedding)
                if module is not None and selection.has_weights(module) and not is_table:
                    self._warn_dropped(name, why)
        for name in self._kept:
            if name not in self._found:
                why = self._reasons.get(name, "ran for some batches only")
                if not self._automatic:
                    raise DataError(f"layer {name!r} {why}")
                self._warn_dropped(name, why)
        self._kept = [name for name in self._kept if name in self._found]
        if not self._kept:
            reasons = "".join(f"; {name!r} {why}" for name, why in [*self._reasons.items()][:2])
            raise DataError(f"no module gives a row for each sample of every batch{reasons}")
        return {name: self._found[name] for name in self._kept}

    def _choose(self) -> list[str]:
        kept: list[str] = []
        for name in selection.thin([(name, self._modules[name]) for name in self._found]):
            if not (kept and self._only_repeats(name, kept[-1])):
                kept.append(name)
        return kept

    def _only_repeats(self, name: str, earlier: str) -> bool:
        """True of a model's own pooling, where ours has done the same to the layer before."""
        ours, theirs = self._found[earlier], self._found[name]
        return (
            "Pool" in type(self._modules[name]).__name__
            and not selection.has_weights(self._modules[name])
            and ours.shape == theirs.shape
            and torch.allclose(ours, theirs, rtol=1e-2, atol=0)
        )

    def _confirm(self) -> list[str]:
        """Patterns may match modules that give nothing; a layer that was named must not."""
        layers = self._request.layers
        named = layers if isinstance(layers, (list, tuple, set)) else [layers]
        for name in self._asked:
            if name not in self._found and (name in named or not self._found):
                idle = "did not run; if it is a list of modules, name them with " + repr(
                    f"{name}.*"
                )
                raise DataError(f"layer {name!r} {self._reasons.get(name, idle)}")
        return list(self._found)


def _join_labels(parts: list[NDArray[Any]]) -> NDArray[Any] | None:
    if len({part.shape[1:] for part in parts}) > 1:
        raise DataError(
            "the labels' shape changes from batch to batch, as that of token labels does; "
            "pass labels=KEY for one label a sample, or labels=False for none"
        )
    return np.concatenate(parts) if parts else None


def record(
    model: Any, loader: Any, request: Request, store: Store
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    model = unwrap(model)
    pooling.check(request.pool)
    loader, request.labels = with_labels(loader, request.labels)
    reader = Reader(model, request.labels, request.forward is not None, request.gathers_labels)
    recorder = _Recorder(model, request)
    labels: list[NDArray[Any]] = []
    names: set[str] = set()
    rows = 0
    with ExitStack() as stack:
        report = stack.enter_context(reporting(request.progress))
        stack.enter_context(_evaluating(model))
        recorder.attach(stack)
        report("capturing", 0)
        for raw, share in shares_done(as_batches(loader)):
            batch = reader.read(raw)
            count = min(batch.rows, request.samples - rows) if request.samples else batch.rows
            if count == 0:
                continue
            if batch.labels is not None and request.gathers_labels:
                labels.append(batch.label_array()[:count])
            layers = recorder.run(partial(reader.read, raw), batch)
            for name in names - set(layers):
                store.drop(name)
            for name, values in layers.items():
                store.append(name, values[:count].numpy())
            store.spill()
            names, rows = set(layers), rows + count
            report("capturing", max(share, rows / request.samples if request.samples else 0))
            if rows == request.samples:
                break
    if rows == 0:
        raise DataError("the loader gave no batch; a generator is spent after one pass")
    if labels and sum(map(len, labels)) != rows:
        raise DataError("some batches have labels and others have none")
    return store.arrays(), _join_labels(labels)


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Shuffling and augmentation draw from these generators, which a training loop shares."""
    plain, of_numpy = random.getstate(), np.random.get_state()
    devices = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(devices):
            yield
    finally:
        random.setstate(plain)
        np.random.set_state(of_numpy)


def hold(model: Any, loader: Any, request: Request) -> list[Any]:
    """Copies of the loader's first batches."""
    loader, request.labels = with_labels(loader, request.labels)
    reader = Reader(unwrap(model), request.labels, request.forward is not None, True)
    batches, rows = [], 0
    with keeping_random_state():
        for raw in as_batches(loader):
            batches.append(map_arrays(raw, lambda a: a.clone() if torch.is_tensor(a) else a.copy()))
            rows += reader.read(raw).rows
            if request.samples and rows >= request.samples:
                break
    return batches
