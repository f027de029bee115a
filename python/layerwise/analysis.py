"""The kernel analysis of layers."""

from __future__ import annotations

from typing import Any

from ._arrays import Array, Layers
from ._library import HANDLE, OUT, Function
from ._options import Options
from .result import Result

_analyze = Function("lw_analyze", HANDLE, HANDLE, HANDLE, OUT)


class Analysis(Result):
    """Each layer's noise and dimension, and the best layer."""

    best: str | None


def analyze(layers: Any, labels: Any, **options: Any) -> Analysis:
    """Measures the noise and the dimension of a task in every layer."""
    return Analysis(_analyze.create(Layers(layers), Array(labels), Options(options)))
