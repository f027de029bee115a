"""Activations of a PyTorch model. PyTorch is imported only when one of these is called."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, Union, overload

from numpy.typing import ArrayLike, NDArray

from ._captured import A_FUNCTION, LayerName
from ._errors import ArgumentError
from ._progress import Progress
from ._torch.store import Store

Pool = Union[
    Literal["auto", "mean", "max", "first", "last", "grid", "none"], int, Callable[[Any, Any], Any]
]
Rows = Literal["samples", "tokens"]
Labels = Union[int, str, Callable[[Any], Any], ArrayLike, None]


def row_limit(samples: int | str | None) -> int | None:
    if samples is None or samples == "all":
        return None
    if isinstance(samples, str) or samples < 1 or samples != int(samples):
        raise ArgumentError(f"`samples` takes a whole number of at least 1, not {samples!r}")
    return int(samples)


def _typed(text: Any) -> LayerName:
    layer, _, pool = str(text).partition("@")
    return LayerName(str(text), layer, int(pool) if pool.isdigit() else pool or "auto")


def capture(
    model: Any,
    loader: Any,
    layers: Any = None,
    pool: Pool | Sequence[Pool] = "auto",
    *,
    rows: Rows = "samples",
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    mask: Callable[[Any], Any] | None = None,
    forward: Callable[[Any, Any], object] | None = None,
    seed: int = 0,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> tuple[dict[str, NDArray[Any]], Any]:
    """Runs a torch.nn.Module over a loader, and returns its layers and the labels.

    The layers are matrices of samples by features, by name, in the order they ran. The labels are
    an array from the same pass, or None where the batches have none. The model runs on its own
    device, in evaluation mode and without gradients, and is left as it was found. Each row comes
    out as it does when it is run alone, without padding.

    Args:
        model: A `torch.nn.Module`.
        loader: Yields tensors, tuples or dicts. A data set or `(inputs, labels)` also does.
        layers: Names, patterns ("blocks.*"), modules or classes. By default, the model's blocks.
        pool: How a feature map or a sequence becomes a row: "auto", "mean", "max", "first",
            "last", "grid", a grid's side, "none", or a function of the tensor and the mask.
            A list gives each from the one pass, under names such as "h.3@last".
        rows: "tokens" gives a row for each token whose label is not -100, and `analyze` holds out
            whole sequences. Where a batch has `word_ids`, as a fast tokenizer's output does, a row
            is a word, and `pool` ("mean", "first", "last" or "max") joins its pieces.
        samples: Stops after this many rows.
        labels: Where a batch holds them: a position, a key, or a function of the batch.
            False gathers none. Beside inputs that are arrays, the labels themselves also do.
        mask: `mask(batch)` is true on the real positions, where the batch does not show them.
        forward: `forward(model, batch)` calls a model that needs more than the batch's items.
        seed: For a model that draws random numbers in evaluation mode.
        memory: The most to hold, such as "8G"; by default a quarter. The rest goes to disk.
        folder: Where the rest goes, by default the temporary folder. No file is left behind.
        progress: True, False, or a function of the stage and its share done.
    """
    from ._torch.recording import Request, record

    request = Request(layers, pool, row_limit(samples), labels, forward, progress, rows, mask, seed)
    request.gathers_labels = labels is not False
    return record(model, loader, request, Store(memory, folder))


@overload
def embed(
    model: Any,
    loader: Any,
    layer: str | None,
    pool: Pool | None = None,
    *,
    return_labels: Literal[False] = False,
    rows: Rows | None = None,
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    mask: Callable[[Any], Any] | None = None,
    forward: Callable[[Any, Any], object] | None = None,
    seed: int = 0,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> NDArray[Any]: ...


@overload
def embed(
    model: Any,
    loader: Any,
    layer: str | None,
    pool: Pool | None = None,
    *,
    return_labels: Literal[True],
    rows: Rows | None = None,
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    mask: Callable[[Any], Any] | None = None,
    forward: Callable[[Any, Any], object] | None = None,
    seed: int = 0,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> tuple[NDArray[Any], Any]: ...


def embed(
    model: Any,
    loader: Any,
    layer: str | None,
    pool: Pool | None = None,
    *,
    return_labels: bool = False,
    rows: Rows | None = None,
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    mask: Callable[[Any], Any] | None = None,
    forward: Callable[[Any, Any], object] | None = None,
    seed: int = 0,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> NDArray[Any] | tuple[NDArray[Any], Any]:
    """One layer's features for every row of the loader. The model runs only as far as that layer.

    A name that came from `capture`, as `result.best` does, is pooled as it was there; one that you
    type is pooled by `pool`, or "auto". The rows come in the loader's order, which a shuffling
    loader changes with every pass: `return_labels=True` gives `(features, labels)` of one pass.

    Args:
        model: A `torch.nn.Module`.
        loader: As in `capture`.
        layer: The layer's name, such as `result.best`.
        pool: As in `capture`; by default the pooling that the name remembers.
        return_labels: Also returns the labels of the same pass.
        rows: As in `capture`.
        samples: As in `capture`.
        labels: As in `capture`.
        mask: As in `capture`.
        forward: As in `capture`.
        seed: As in `capture`.
        memory: As in `capture`.
        folder: As in `capture`.
        progress: As in `capture`.
    """
    from ._torch.batches import shuffles
    from ._torch.recording import Request, record

    if layer is None:
        raise ArgumentError("the layer is None, as `best` is when no layer has signal")
    name = layer if isinstance(layer, LayerName) else _typed(layer)
    pool = name.pool if pool is None else pool
    if pool == A_FUNCTION:
        raise ArgumentError(f"layer {layer!r} was pooled by a function; pass it again as `pool`")
    request = Request(
        [name.layer if isinstance(layer, str) else layer],
        pool,
        row_limit(samples),
        labels,
        forward,
        progress,
        rows or name.rows,
        mask,
        seed,
    )
    request.exact, request.gathers_labels = True, return_labels and labels is not False
    if not return_labels and shuffles(loader):
        warnings.warn(
            "the loader shuffles, so these rows will not match the labels of another pass; "
            "pass return_labels=True, or use a loader with shuffle=False",
            stacklevel=2,
        )
    arrays, gathered = record(model, loader, request, Store(memory, folder))
    if len(arrays) > 1:
        raise ArgumentError(f"{layer!r} matches {', '.join(arrays)}; name one of them")
    features = next(iter(arrays.values()))
    return (features, gathered) if return_labels else features
