"""Opening the files that the command line reads and writes."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from ._arrays import to_dict
from ._inputs import read_layers
from .analysis import Analysis
from .comparison import Comparison
from .errors import FileError, FormatError
from .result import Result, restore

# Those that may hold several arrays, and so give a dict even where they hold one.
_ARCHIVES = (".npz", ".safetensors", ".mat", ".h5", ".hdf5")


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
    arrays = to_dict(read_layers([path], {}, options)[0])
    is_archive = place.is_dir() or (place.is_file() and place.suffix.lower() in _ARCHIVES)
    return arrays if is_archive or len(arrays) > 1 else next(iter(arrays.values()))
