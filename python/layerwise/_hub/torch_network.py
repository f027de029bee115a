"""A PyTorch model, whose layers are found, hooked and pooled by the machinery of `capture`.

The batches have no padding, so one trial settles each layer's axes for all later calls. That keeps
the prediction of a single input as cheap as its one pass.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch

from .._errors import FormatError
from .._torch import inputs as batches
from .._torch import selection
from .._torch.layouts import Layout, Survey
from .._torch.running import Runner
from .examples import Kind
from .inputs import Inputs
from .network import EMBEDDING, Arrays, Network, Take, usual_layout


def _stack(module: str) -> str | None:
    """The list that holds a block: "layer2" for "layer2.1"."""
    found = re.fullmatch(r"(.*)\.\d+(#\d+)?", module)
    return found[1] if found else None


def _batch(arrays: Arrays) -> batches.Inputs:
    tensors = {key: torch.from_numpy(values) for key, values in arrays.items()}
    rows = len(next(iter(tensors.values())))
    axes: dict[batches.Path, int] = {(batches.WHOLE, key): 0 for key in tensors}
    return batches.Inputs.of({batches.WHOLE: tensors}, rows, axes)


class TorchNetwork(Network):
    def __init__(self, module: torch.nn.Module, inputs: Inputs, kind: Kind) -> None:
        super().__init__(inputs, kind)
        self.module = module.eval()
        self._layouts: dict[str, Layout] = {}  # by module

    def call(self, arrays: dict[str, torch.Tensor]) -> object:
        raise NotImplementedError

    def depth(self) -> int | None:
        """The number of blocks, if they are known to form one list."""
        return None

    def parameters(self) -> int:
        return sum(tensor.numel() for tensor in self.module.parameters())

    def to(self, device: torch.device) -> None:
        super().to(device)
        self.module.to(device)

    def _runner(self, modules: Mapping[str, Any], exact: bool) -> Runner:
        return Runner(self.module, modules, exact, lambda _, arrays: self.call(arrays), seed=0)

    def _survey(self, runner: Runner) -> Survey:
        survey = Survey(runner, _batch(self.example()), [])
        for name, layout in survey.layouts.items():
            if layout.positions is None:
                layout.features = usual_layout(layout.shape).features
            self._layouts[name] = layout
        return survey

    @cached_property
    def layers(self) -> dict[str, str]:  # type: ignore[override]
        """The blocks, and what goes into the first."""
        runner = self._runner(selection.candidates(self.module), exact=False)
        with runner.attached():
            survey = self._survey(runner)
        modules = selection.thin(
            [(name, runner.modules[name], survey.trial.values[name]) for name in survey.layouts]
        )
        stacks = Counter(filter(None, map(_stack, modules)))
        main = [stack for stack, count in stacks.items() if count == self.depth()][-1:] or stacks
        blocks = [name for name in modules if _stack(name) in main] or modules[1:] or modules
        before = modules[: modules.index(blocks[0])][-1:]
        return {
            **dict(zip([EMBEDDING], before)),
            **{f"block {k}": name for k, name in enumerate(blocks, 1)},
        }

    def stages_through(self, layer: str) -> list[int]:
        """How many blocks each stage keeps, if the model is to end with this layer."""
        names = list(self.layers)
        kept = [name for name in names[: names.index(layer) + 1] if name != EMBEDDING]
        return list(Counter(_stack(self.layers[name]) for name in kept).values())

    def refuse_missing(self, source: str, missing: Collection[torch.Tensor]) -> None:
        """Weights that the files lack are left random, which matters only if they make a layer."""
        lacking = set(map(id, missing))
        for name, module in selection.resolve(self.module, list(self.layers.values())).items():
            if isinstance(module, torch.nn.Module) and lacking & set(map(id, module.parameters())):
                raise FormatError(f"{source}: its files lack weights of {name}")

    @contextmanager
    def _passes(self, layers: list[str]) -> Iterator[Callable[[Arrays, Take], None]]:
        names = {self.layers[layer]: layer for layer in layers}
        runner = self._runner(selection.resolve(self.module, list(names)), exact=True)

        def run(arrays: Arrays, take: Take) -> None:
            batch = _batch(arrays)

            def hand_over(module: str, output: Any) -> None:
                layout = self._layouts[module]
                take(names[module], layout.read(output, batch)[0], layout)

            runner.run(batch, hand_over, until=names)

        with runner.attached():
            if names.keys() - self._layouts.keys():
                self._survey(runner)
            yield run
