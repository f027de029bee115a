"""Refusals of bad input, in the words that scikit-learn's users and its own checks look for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._arrays import Array, is_path
from .._errors import DataError

_RESHAPE = "Reshape your data: X.reshape(-1, 1) is one feature, and X.reshape(1, -1) one sample"


class CellError(DataError, TypeError):
    """A cell that holds neither a number nor a string."""


def _shape_of(X: Any) -> tuple[int, ...]:
    """Of a file, nothing is known here."""
    if is_path(X):
        return ()
    return tuple(X.shape if hasattr(X, "shape") else np.asarray(X).shape)


def as_array(X: Any, features: bool = False) -> Array:
    """As `Array`, with scikit-learn's errors for cells that are no real numbers."""
    try:
        return Array(X, features=features)
    except DataError as error:
        kind = getattr(getattr(X, "dtype", None), "kind", None)
        if kind == "c":
            raise DataError(f"Complex data not supported: {error}") from None
        if kind == "O":
            raise CellError(f"the argument must be made of strings or numbers: {error}") from None
        raise


def training_inputs(X: Any) -> Array:
    inputs, shape = as_array(X, features=True), _shape_of(X)
    if len(shape) == 1:
        raise DataError(f"X has one axis, so it may be a row or a column. {_RESHAPE}")
    if 0 in shape[1:]:
        raise DataError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    return inputs


@contextmanager
def explaining_shape(X: Any, estimator: str, features: int) -> Iterator[None]:
    """Adds to the library's refusal of a table that has not the `features` of the training."""
    try:
        yield
    except DataError as error:
        shape = () if hasattr(X, "columns") else _shape_of(X)  # a frame's go by their names
        if len(shape) == 1 and features > 1:
            raise DataError(f"{error}. {_RESHAPE}") from None
        if len(shape) == 2 and shape[1] != features:
            raise DataError(
                f"X has {shape[1]} features, but {estimator} is expecting {features} features as "
                f"input: {error}"
            ) from None
        raise


@contextmanager
def explaining_size(X: Any) -> Iterator[None]:
    """Adds the shape to the library's refusal to train on a single row or column."""
    try:
        yield
    except DataError as error:
        shape = _shape_of(X)
        if len(shape) == 2 and 1 in shape:
            raise DataError(f"{error} (n_samples={shape[0]}, n_features={shape[1]})") from None
        raise
