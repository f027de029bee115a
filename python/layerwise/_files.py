"""Opening the files that the command line reads and writes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import molecules
from ._analysis import Analysis
from ._arrays import to_dict, to_numpy
from ._comparison import Comparison
from ._errors import DataError, FileError, FormatError
from ._estimators.model import load_model
from ._hub import DESCRIPTION
from ._inputs import read_array, read_layers
from ._probe import load_export
from ._reliability import Reliability
from ._result import Result, restore

# Those that may hold several arrays, and so give a dict even where they hold one.
_ARCHIVES = (".npz", ".safetensors", ".mat", ".h5", ".hdf5", ".h5ad", ".nc", ".index.json")
_LONGEST_HEADER = 100_000_000  # safetensors' own limit

# A job's result is told by keys that no other has together.
_RESULTS: list[tuple[set[str], str, type[Result]]] = [
    ({"layers", "best", "tied"}, "analysis", Analysis),
    ({"tasks", "settings"}, "analysis", Analysis),
    ({"rows", "columns", "cka"}, "comparison", Comparison),
    ({"layers", "best", "variance"}, "reliability", Reliability),
    ({"molecules", "folds", "mae"}, "molecules_cv", molecules.CrossValidation),
]


def _model_loader(path: Path) -> Callable[[Path], Any] | None:
    """None unless it is a safetensors file with a model's metadata. The library reports damage."""
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(length)) if length <= _LONGEST_HEADER else {}
        metadata = header["__metadata__"]
        if "layerwise_model" not in metadata:
            return None
        return molecules.load if '"molecules":' in metadata.get("facts", "") else load_model
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _load_result(path: Path) -> Result:
    try:
        text = path.read_bytes()
        keys = set(json.loads(text))
    except OSError as error:
        raise FileError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise FormatError(f"{path}: not a result in JSON: {error}") from None
    for marks, kind, result in _RESULTS:
        if marks <= keys:
            return result(restore(kind, text))
    raise FormatError(
        f"{path}: this is not the result of analyze, compare, reliability or molecules cv"
    )


def load(path: str | os.PathLike[str], **options: Any) -> Any:
    """Opens a file, a folder or "FILE:KEY".

    A stored model gives its estimator, and the JSON of `analyze`, `compare`, `reliability` or
    `molecules cv` its result. An archive or a folder gives a dict of arrays, in the order of the
    layers, and anything else one array. A folder that `probe` exported gives a model with
    `predict`, and takes `device` and `trust_remote_code`.

    Args:
        path: The file or folder.
        **options: The command line's flags for reading, such as `sample_axis`.
    """
    place = Path(os.path.expanduser(path))
    is_archive = place.name.lower().endswith(_ARCHIVES)
    if place.suffix.lower() == ".json" and not is_archive:
        return _load_result(place)
    if (place / DESCRIPTION).exists():
        return load_export(place, options)
    if not place.exists():
        entry = to_numpy(read_array(path, options))
        in_archive = any(f"{suffix}:" in str(place).lower() for suffix in _ARCHIVES)
        return entry[:, 0] if entry.shape[1:] == (1,) and not in_archive else entry
    if place.is_file() and (loader := _model_loader(place)):
        return loader(place)
    # An archive's ids are arrays like any other, unless they are to join its rows.
    every = {"id": "none"} if is_archive and not options.get("drop_unmatched") else {}
    arrays = to_dict(read_layers([path], {}, {**every, **options})[0])
    if any(array.size == 0 for array in arrays.values()) and not is_archive:
        raise DataError(f'{path}: no column holds numbers; load one of text as "FILE:COLUMN"')
    return (
        arrays if is_archive or place.is_dir() or len(arrays) > 1 else next(iter(arrays.values()))
    )
