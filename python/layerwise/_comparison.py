"""How alike layers are."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._inputs import gather, take_reading_options
from ._library import HANDLE, OUT, Function
from ._options import Options
from ._progress import Progress
from ._result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

Measure = Literal["similarity", "overlap", "cka", "rsa", "rsa_low", "rsa_high"]

_compare = Function("lw_compare", HANDLE, HANDLE, HANDLE, OUT)


class Comparison(Result):
    """Matrices with a row for each of `rows` and a column for each of `columns`."""

    rows: list[str]
    columns: list[str]
    noise_ceiling: dict[str, float] | None

    def _matrix(self, measure: Measure) -> NDArray[np.float64]:
        if measure not in get_args(Measure):
            raise ArgumentError(f"the measures are {', '.join(get_args(Measure))}, not {measure!r}")
        return np.array(self._json[measure], dtype=np.float64)

    @property
    def similarity(self) -> NDArray[np.float64]:
        """s(d) at d = rank."""
        return self._matrix("similarity")

    @property
    def overlap(self) -> NDArray[np.float64]:
        """n s(d) / d, which is 1 where the leading components span the same space."""
        return self._matrix("overlap")

    @property
    def cka(self) -> NDArray[np.float64]:
        """Linear centred kernel alignment, debiased."""
        return self._matrix("cka")

    def to_frame(self, measure: Measure = "overlap") -> DataFrame:
        """One of the matrices as a pandas table.

        Args:
            measure: The matrix, such as "overlap", "cka" or "rsa".
        """
        import pandas

        return pandas.DataFrame(self._matrix(measure), self.rows, self.columns)

    def plot(self, measure: Measure = "overlap", ax: Any = None) -> Figure:
        """Draws one of the matrices.

        Args:
            measure: The matrix, such as "overlap", "cka" or "rsa".
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        return _plots.matrix(self._matrix(measure), self.rows, self.columns, measure, ax)

    def plot_rsa(self, ax: Axes | None = None) -> Axes:
        """Draws each row's RSA with its 95% interval: against the one column, or as the mean over
        the subjects under their noise ceiling.

        Args:
            ax: The axes to draw on; by default new ones.
        """
        from . import _plots

        if len(self.columns) > 1 and not self._json.get("rsa_mean"):
            raise ArgumentError('this needs one column or subjects; plot("rsa") draws every pair')
        return _plots.rsa(self._json, ax)


def compare(
    source: Any = None,
    /,
    with_: Any = None,
    *,
    layers: Any = None,
    samples: int | Literal["all"] | None = None,
    rank: int | None = None,
    quantiles: float | Sequence[float] | None = None,
    distance: Literal["euclidean", "correlation"] | None = None,
    rdms: str | Sequence[str] | None = None,
    subjects: str | Sequence[str | int] | None = None,
    report: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> Comparison:
    """Measures how alike the layers are to each other, or to those of `with_`.

    Both are given as to `analyze`, with the same samples in the same order. Dissimilarity
    matrices, square or condensed, and stacks of them are recognised. Every flag of
    `layerwise compare` is a keyword, with the same default.

    Args:
        source: The layers, in any form that `analyze` takes.
        with_: The layers to compare them with; by default they are compared with each other.
        layers: A pattern that selects layers by name, or the layers if `source` is left out.
        samples: Rows in each subsample: 2000, or all if there are fewer.
        rank: Components to compare: a tenth of the samples, and at most 100.
        quantiles: The kernel's width, as one quantile of the distances.
        distance: Between rows of features, for RSA.
        rdms: Patterns for the layers that are dissimilarity matrices, or "none".
        subjects: Each column's subject, for the noise ceiling; or "each" or "none".
        report: A file for the report with figures.
        seed: Seeds all random choices.
        threads: The most threads to use; by default the cores that the process is given.
        progress: True, False, or a function of the stage and its share done.
        **options: Any other flag of `layerwise compare`, with `_` for `-`.
    """
    if source is None:
        source, layers = layers, None
    if source is None:
        raise ArgumentError("the comparison needs layers")
    options.update(samples=samples, rank=rank, quantiles=quantiles)
    options.update(distance=distance, rdms=rdms, subjects=subjects)
    options.update(seed=seed, threads=threads, progress=progress)
    reading = {**take_reading_options(options), "layers": layers}
    with_ = options.pop("with", with_)
    rows, _ = gather(source, {}, reading)
    columns = None if with_ is None else gather(with_, {}, reading)[0]
    result = Comparison(_compare.create(rows, columns, Options(options)))
    if report:
        result.save(report)
    return result
