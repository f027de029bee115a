"""An exported model: a cut backbone and its heads, in a folder that docs/probe.md describes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import ArgumentError, DataError, FormatError
from . import DESCRIPTION
from .examples import Item
from .head import Head
from .network import Network, choose_device, using_threads
from .sources import open_network, quiet_libraries

FORMAT = 1


@dataclass
class Task:
    layer: str
    head: Head


class Predictor:
    """A pretrained model, cut after the layer that a task needs, and a head on that layer."""

    def __init__(
        self, network: Network, pooling: str, tasks: dict[str, Task], threads: int | None = None
    ) -> None:
        self._threads = threads
        self._network, self._pooling, self._tasks = network, pooling, tasks

    def _items(self, inputs: Iterable[Any]) -> list[Item]:
        kind, items, row = self._network.kind, [], 0
        if isinstance(inputs, (str, bytes, os.PathLike, dict)) or hasattr(inputs, "getbands"):
            raise ArgumentError("`predict` takes a list of inputs, also where there is only one")
        for number, value in enumerate(inputs, 1):
            if kind == "word":
                value = value.split() if isinstance(value, str) else list(map(str, value))
            elif kind == "text" and not isinstance(value, str):
                raise DataError(f"input {number} is {type(value).__name__}, and not a text")
            elif kind != "text" and isinstance(value, str):
                value = os.path.expanduser(value)
            count = len(value) if kind == "word" else 1
            items.append(Item(value, range(row, row + count)))
            row += count
        return items

    def _predict(self, items: list[Item]) -> dict[str, NDArray[Any]]:
        if not any(item.rows for item in items):
            return {name: np.array([]) for name in self._tasks}
        layers = list(dict.fromkeys(task.layer for task in self._tasks.values()))
        with quiet_libraries(), using_threads(self._threads):
            features, _ = self._network.run(items, layers, [self._pooling])
        pooled = features[self._pooling]
        return {name: task.head.predict(pooled[task.layer]) for name, task in self._tasks.items()}

    def predict(self, inputs: Iterable[Any]) -> Any:
        """An array with a label for each text, image or sound; for several tasks, a dict of them.

        An image is a path, a PIL image or an array of bytes. A sound is a path, or a dict with
        `array` and `sampling_rate`. A model of words takes sentences, each a list of words or a
        text to split at spaces, and gives a list with an array for each.
        """
        items = self._items(inputs)
        found: dict[str, Any] = self._predict(items)
        if self._network.kind == "word":
            found = {name: [x[list(item.rows)] for item in items] for name, x in found.items()}
        return found if len(found) > 1 else next(iter(found.values()))

    def _save(self, folder: Path, report: dict[str, Any]) -> None:
        self._network.save(folder)
        tasks = {
            name: {"layer": task.layer, **task.head.save(folder / f"head{k}.safetensors")}
            for k, (name, task) in enumerate(self._tasks.items(), 1)
        }
        description = {
            "format": FORMAT,
            "library": self._network.library,
            "inputs": self._network.kind,
            "pooling": self._pooling,
            "layers": self._network.layers,
            "export": report,
            "files": sorted(os.listdir(folder)),
            "tasks": tasks,
        }
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=1))

    def __repr__(self) -> str:
        tasks = ", ".join(f"{name} from {task.layer}" for name, task in self._tasks.items())
        return f"<Predictor for {self._network.kind}s: {tasks}>"


def load_predictor(
    folder: Path, device: Any = None, trust_remote_code: bool = False, threads: int | None = None
) -> Predictor:
    try:
        saved = json.loads((folder / DESCRIPTION).read_bytes())
        if saved["format"] > FORMAT:
            raise FormatError(f"{folder}: a newer layerwise exported this; upgrade to load it")
        tasks = {
            name: Task(task["layer"], Head.load(folder, task, threads))
            for name, task in saved["tasks"].items()
        }
        kind, pooling, layers = saved["inputs"], saved["pooling"], saved["layers"]
        place = folder / "model.onnx" if saved["library"] == "onnx" else folder
    except (json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError) as error:
        raise FormatError(f"{folder / DESCRIPTION}: this file is damaged: {error}") from None
    with quiet_libraries():
        network = open_network(str(place), kind, trust_remote_code, threads or 0, layers)
    network.to(choose_device(device))
    return Predictor(network, pooling, tasks, threads)
