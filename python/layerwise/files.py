"""Opening the files that the command line reads and writes."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from ._arrays import to_dict, to_numpy
from ._inputs import read_array, read_layers
from .analysis import Analysis
from .comparison import Comparison
from .errors import FileError, FormatError
from .models import load_model
from .result import Result, restore

# Those that may hold several arrays, and so give a dict even where they hold one.
_ARCHIVES = (".npz", ".safetensors", ".mat", ".h5", ".hdf5")
_LONGEST_HEADER = 100_000_000  # safetensors' own limit


def _is_model(path: Path) -> bool:
    """Whether it is a safetensors file with a model's metadata. The library reports any damage."""
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(length)) if length <= _LONGEST_HEADER else {}
        return "layerwise_model" in header["__metadata__"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def _load_result(path: Path) -> Result:
    try:
        text = path.read_bytes()
        keys = set(json.loads(text))
    except OSError as error:
        raise FileError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise FormatError(f"{path}: not a result in JSON: {error}") from None
    if {"layers", "best", "tied"} <= keys:
        return Analysis(restore("analysis", text))
    if {"rows", "columns", "cka"} <= keys:
        return Comparison(restore("comparison", text))
    raise FormatError(f"{path}: this is the result of neither analyze nor compare")


def load(path: str | os.PathLike[str], **options: Any) -> Any:
    """Opens a file, a folder or "FILE:KEY".

    A stored model gives its estimator, and the JSON of `analyze` or `compare` its result. An
    archive or a folder gives a dict of arrays, in the order of the layers, and anything else one
    array. The keywords are the command line's flags for reading, such as `sample_axis`.
    """
    place = Path(os.path.expanduser(path))
    if place.suffix.lower() == ".json":
        return _load_result(place)
    if not place.exists():
        entry = to_numpy(read_array(path, options))
        in_archive = any(f"{suffix}:" in str(place).lower() for suffix in _ARCHIVES)
        return entry[:, 0] if entry.shape[1:] == (1,) and not in_archive else entry
    if place.is_file() and _is_model(place):
        return load_model(place)
    arrays = to_dict(read_layers([path], {}, options)[0])
    is_archive = place.is_dir() or place.suffix.lower() in _ARCHIVES
    return arrays if is_archive or len(arrays) > 1 else next(iter(arrays.values()))
