"""Activations of a PyTorch model. PyTorch is imported only when one of these is called."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import Any, Literal, Union, overload

from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._progress import Progress
from ._store import Store

Pool = Union[
    Literal["auto", "mean", "max", "first", "last", "grid", "none"], int, Callable[[Any, Any], Any]
]
Labels = Union[int, str, Callable[[Any], Any], ArrayLike, None]


class LayerName(str):
    """A name that remembers how its layer was pooled, so that `embed` does the same."""

    pool: Pool = "auto"


def _name(text: str, pool: Pool) -> LayerName:
    name = LayerName(text)
    name.pool = pool
    return name


def row_limit(samples: int | str | None) -> int | None:
    if samples is None or samples == "all":
        return None
    if isinstance(samples, str) or samples < 1 or samples != int(samples):
        raise ArgumentError(f"`samples` takes a whole number of at least 1, not {samples!r}")
    return int(samples)


def capture(
    model: Any,
    loader: Any,
    layers: Any = None,
    pool: Pool = "auto",
    *,
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    forward: Callable[[Any, Any], object] | None = None,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> tuple[dict[str, NDArray[Any]], Any]:
    """Runs a torch.nn.Module over a loader, and returns its layers and the labels.

    The layers are matrices of samples by features, by name, in the order they ran. The labels are
    an array from the same pass, or None where the batches have none. The model runs on its own
    device, in evaluation mode and without gradients, and is left as it was found.

    Args:
        loader: Yields tensors, tuples or dicts. A data set or `(inputs, labels)` also does.
        layers: Names, patterns ("blocks.*"), modules or classes. By default, the model's blocks.
        pool: How a feature map or a sequence becomes a row: "auto", "mean", "max", "first",
            "last", "grid", a grid's side, "none", or a function of the tensor and the mask.
        samples: Stops after this many rows.
        labels: Where a batch holds them: a position, a key, or a function of the batch.
            False gathers none. Beside inputs that are arrays, the labels themselves also do.
        forward: `forward(model, batch)` calls a model that needs more than the batch's items.
        memory: The most to hold, such as "8G"; by default a quarter. The rest goes to disk.
        folder: Where the rest goes, by default the temporary folder. No file is left behind.
        progress: True, False, or a function of the stage and its share done.
    """
    from ._torch.recording import Request, record

    request = Request(layers, pool, row_limit(samples), labels, forward, progress)
    request.gathers_labels = labels is not False
    arrays, gathered = record(model, loader, request, Store(memory, folder))
    return {_name(name, pool): array for name, array in arrays.items()}, gathered


@overload
def embed(
    model: Any,
    loader: Any,
    layer: str | None,
    pool: Pool | None = None,
    *,
    return_labels: Literal[False] = False,
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    forward: Callable[[Any, Any], object] | None = None,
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
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    forward: Callable[[Any, Any], object] | None = None,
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
    samples: int | Literal["all"] | None = None,
    labels: Labels = None,
    forward: Callable[[Any, Any], object] | None = None,
    memory: float | str | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: Progress = None,
) -> NDArray[Any] | tuple[NDArray[Any], Any]:
    """One layer's features for every row of the loader. The model runs only as far as that layer.

    A name that came from `capture`, as `result.best` does, is pooled as it was there; one that you
    type is pooled by `pool`, or "auto". The rows come in the loader's order, which a shuffling
    loader changes with every pass: `return_labels=True` gives `(features, labels)` of one pass.
    The other arguments are those of `capture`.
    """
    from ._torch.batches import shuffles
    from ._torch.recording import Request, record

    if layer is None:
        raise ArgumentError("the layer is None, as `best` is when no layer has signal")
    pool = getattr(layer, "pool", "auto") if pool is None else pool
    request = Request([layer], pool, row_limit(samples), labels, forward, progress)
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
