"""Watching the layers of a PyTorch model while it trains."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ._analysis import Analysis, analyze
from ._errors import ArgumentError, DataError
from ._pytorch import Pool, Rows, row_limit
from ._torch.store import Store

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Monitor:
    """Analyses a fixed probe set at once, and then at every `every`-th call of `step`.

        monitor = lw.Monitor(model, validation_loader, every=100)
        for batch in loader:
            ...
            monitor.step()
        monitor.plot()

    The probe set is a copy of the loader's first `samples` rows. Training runs as it would without
    the monitor, to the same random numbers. `layers`, `pool`, `rows`, `labels`, `mask` and
    `forward` are those of `capture`, and other keywords go to `analyze`.
    """

    def __init__(
        self,
        model: Any,
        loader: Any,
        every: int = 100,
        layers: Any = None,
        pool: Pool = "auto",
        *,
        rows: Rows = "samples",
        samples: int | Literal["all"] = 1000,
        labels: int | str | Callable[[Any], Any] | None = None,
        mask: Callable[[Any], Any] | None = None,
        forward: Callable[[Any, Any], object] | None = None,
        **options: Any,
    ) -> None:
        """Copies the probe set, and makes the first analysis.

        Args:
            model: A `torch.nn.Module`.
            loader: As in `capture`.
            every: Steps between two analyses.
            layers: As in `capture`.
            pool: As in `capture`.
            rows: As in `capture`.
            samples: Rows in the probe set.
            labels: As in `capture`.
            mask: As in `capture`.
            forward: As in `capture`.
            **options: Keywords of `analyze`.
        """
        from ._torch.recording import Request, hold

        if every < 1:
            raise ArgumentError(f"`every` takes a whole number of at least 1, not {every!r}")
        self.every = every
        self.steps = 0
        self.history: dict[int, Analysis] = {}
        self._model = model
        self._options = {"samples": "all", "progress": False, **options}
        self._request = Request(
            layers, pool, row_limit(samples), labels, forward, False, rows, mask
        )
        self._probe = hold(model, loader, self._request)
        first = self.measure()
        names = [getattr(layer.name, "layer", layer.name) for layer in first]
        self._request.layers, self._request.exact = list(dict.fromkeys(names)), True

    def measure(self) -> Analysis:
        """Analyses the model now, and keeps the result in `history` under the current step."""
        from ._torch.recording import record
        from ._torch.running import keeping_random_state

        with keeping_random_state():
            layers, labels = record(self._model, self._probe, self._request, Store(None, None))
        self.history[self.steps] = analyze(layers, labels, **self._options)
        return self.history[self.steps]

    def step(self) -> Analysis | None:
        """Counts a step of training, and returns the analysis if one was due."""
        self.steps += 1
        if self.steps % self.every:
            return None
        try:
            return self.measure()
        except DataError as error:  # such as NaN in a layer, which is the training loop's to handle
            warnings.warn(f"no analysis at step {self.steps}: {error}", stacklevel=2)
            return None

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"step": step, "layer": layer.name, **layer.figures()}
            for step, result in self.history.items()
            for layer in result
        ]

    def to_frame(self) -> DataFrame:
        """A pandas table with a row for each step and layer."""
        import pandas

        return pandas.DataFrame(self._rows())

    def plot(self, figures: Sequence[str] = ("score", "noise", "components")) -> Figure:
        """Draws a panel for each of `figures` against the step, with a line for each layer.

        Args:
            figures: Numbers of a layer, such as "score" or "dimension".
        """
        from . import _plots

        rows, keys = self._rows(), [figures] if isinstance(figures, str) else figures
        if not keys or not set(keys) <= set(rows[0]):
            raise ArgumentError(f"the figures are among {', '.join([*rows[0]][2:])}")
        return _plots.history(rows, keys)
