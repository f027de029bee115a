"""The tasks of bench_pretrained.py, and the file that holds each.

FOLDER/TASK.npz has the layers in the model's order, `labels`, `groups` where rows are related, and
`choosing`, which is true for the rows that a chooser may see.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

WORD_LABELS = ["pos", "relation", "entity", "depth"]
# The tasks of one model on one data set share a forward pass.
PASSES = {
    ("distilgpt2", "words"): WORD_LABELS,
    ("distilbert", "words"): WORD_LABELS,
    ("whisper", "speech"): ["new-speakers", "digit", "speaker"],
    ("minilm", "banking"): ["intent"],
    ("minilm", "statements"): ["true"],
    ("resnet18", "clothing"): ["clothing"],
    ("resnet18", "mnist"): ["mnist"],
    ("distilbert", "statements"): ["true"],
}
TASKS = [f"{model}-{label}" for (model, _), labels in PASSES.items() for label in labels]


@dataclass
class Rows:
    layers: dict[str, Array]
    labels: Array
    groups: Array | None


def task_file(folder: Path, task: str) -> Path:
    return folder / f"{task}.npz"


def load(folder: Path, task: str) -> tuple[Rows, Rows]:
    """The rows to choose on, and those that the choice never sees."""
    with np.load(task_file(folder, task)) as file:
        layers = dict(file)
    labels, choosing = layers.pop("labels"), layers.pop("choosing")
    groups = layers.pop("groups", None)

    def part(rows: Array) -> Rows:
        taken = {name: values[rows] for name, values in layers.items()}
        return Rows(taken, labels[rows], None if groups is None else groups[rows])

    return part(choosing), part(~choosing)
