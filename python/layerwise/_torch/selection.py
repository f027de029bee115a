"""Which modules are layers: those that were named, or the model's blocks."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from torch import Tensor, nn

from .._errors import ArgumentError

INPUT, OUTPUT = "input", "output"

_MOST_PLAIN_LAYERS = 16  # past this, a weighted layer and what follows it count as one
_MOST_LAYERS = 128
_SMALL_VOCABULARY = 20_000
_HOLDS_WEIGHTS = ("parametrizations", "_packed_params")
_STAGE_MEMBERS = ("blocks", "layers", "block")
_POSITIONAL = re.compile(r"rotary|rope|pos(ition)?(al)?_?(emb|bias)|embed_pos|wpe", re.IGNORECASE)
_IN_STACK = re.compile(r"((?:[^.]+\.)*?)[^.]+\.\d+(\.|$)")
_DOES_NOTHING = re.compile(r"Identity|Flatten|Unflatten|Drop|Loss$")


@dataclass(eq=False)
class Entry:
    """What goes into the first block of a stack. Many a transformer has no module for the sum of
    its embeddings."""

    block: nn.Module


def _children(module: nn.Module) -> list[tuple[str, nn.Module]]:
    return [(name, child) for name, child in module.named_children() if name not in _HOLDS_WEIGHTS]


def _is_container(module: nn.Module) -> bool:
    """Whether it only holds modules, with no forward pass of its own making."""
    kinds = (nn.Sequential, nn.ModuleList, nn.ModuleDict)
    return any(isinstance(module, kind) and type(module).forward is kind.forward for kind in kinds)


def _is_block(module: nn.Module | Entry) -> bool:
    if isinstance(module, Entry):
        return False
    return bool(_children(module)) and not _is_container(module) and has_weights(module)


def has_weights(module: nn.Module | Entry) -> bool:
    """Whether it mixes its inputs by learnt weights, as a normalisation does not."""
    if isinstance(module, Entry):
        return False
    if any(nn.parameter.is_lazy(p) or p.ndim > 1 for p in module.parameters()):
        return True
    # The weights of a quantized layer are no parameters.
    leaves = (m for m in module.modules() if not _children(m))
    return any(hasattr(m, "in_features") or hasattr(m, "in_channels") for m in leaves)


def _is_deep(module: nn.Module) -> bool:
    mixing = [m for m in module.modules() if not _children(m) and has_weights(m)]
    return sum(not isinstance(m, nn.Embedding) for m in mixing) > 1


def _size(module: nn.Module) -> int:
    return sum(p.numel() for p in module.parameters() if not nn.parameter.is_lazy(p))


class _Structure:
    """Opens wrappers, stages and containers, down to the units that a model repeats."""

    def __init__(self, model: nn.Module) -> None:
        self._counts = Counter(type(module) for module in model.modules())
        self._size = _size(model)
        sizes = (m.num_embeddings for m in model.modules() if isinstance(m, nn.Embedding))
        self._vocabularies = {size for size in sizes if size > _SMALL_VOCABULARY}

    def _predicts_tokens(self, module: nn.Module) -> bool:
        """A language model's head would take more room than all its other layers together."""
        widths = [m.out_features for m in module.modules() if isinstance(m, nn.Linear)]
        return bool(widths) and widths[-1] in self._vocabularies

    def _opens(self, module: nn.Module, parent: nn.Module) -> bool:
        if not _is_block(module):
            return _is_container(module)
        stacks = [
            name
            for name, inner in module.named_modules()
            if _is_container(inner) and any(map(_is_block, inner.children()))
        ]
        if not _is_container(parent) and any(self._is_trunk(module, name) for name in stacks):
            return True  # also where two towers are of one class
        if self._counts[type(module)] > 1 or isinstance(parent, nn.ModuleList):
            return any(name in _STAGE_MEMBERS and self._is_stack(module, name) for name in stacks)
        return bool(stacks) or (_is_deep(module) and 2 * _size(module) > self._size)

    @staticmethod
    def _is_trunk(module: nn.Module, name: str) -> bool:
        """Whether a stack repeats a block of several layers."""
        stack = module.get_submodule(name)
        kinds = Counter(type(m) for m in stack.children() if _is_block(m) and _is_deep(m))
        return max(kinds.values(), default=0) >= (1 if isinstance(stack, nn.ModuleList) else 2)

    @staticmethod
    def _is_stack(module: nn.Module, name: str) -> bool:
        return all(map(_is_block, module.get_submodule(name).children()))

    def units(self, module: nn.Module, prefix: str = "") -> Iterator[tuple[str, nn.Module]]:
        for name, child in _children(module):
            if self._opens(child, module):
                yield from self.units(child, f"{prefix}{name}.")
            elif not _POSITIONAL.search(name) and not self._predicts_tokens(child):
                yield prefix + name, child


def _entries(model: nn.Module, units: dict[str, nn.Module]) -> dict[str, Entry]:
    """Named "embedding", or in a model of several towers "encoder.embedding" and so on."""
    towers: dict[str, nn.Module] = {}
    for name, module in units.items():
        if (place := _IN_STACK.match(name)) and _is_block(module):
            towers.setdefault(place[1], module)
    taken = dict(model.named_modules(remove_duplicate=False))
    names = [(tower if len(towers) > 1 else "") + "embedding" for tower in towers]
    names = [f"{name}_out" if name in taken else name for name in names]
    return {name: Entry(block) for name, block in zip(names, towers.values())}


def candidates(model: nn.Module) -> dict[str, nn.Module | Entry]:
    """What to watch when no layer was named. `thin` chooses among those that ran."""
    units = dict(_Structure(model).units(model))
    return {**units, **_entries(model, units)} or {OUTPUT: model}


def _ends_tower(last: Any, call: Any, following: Any) -> bool:
    """Whether a call, between these two, is an encoder's final normalisation or the like."""
    place = _IN_STACK.match(last[0]) if last and isinstance(following[1], Entry) else None
    return bool(place and place[1] and call[0].startswith(place[1]) and _is_block(last[1]))


def thin(called: Sequence[tuple[str, nn.Module | Entry, Tensor]]) -> list[str]:
    """The names worth keeping among the candidates' calls, which are in the order they ran."""
    calls: list[tuple[str, nn.Module | Entry]] = []
    before = None
    for name, module, output in called:
        if isinstance(module, Entry):
            is_new = bool(calls) and not (output is before and _is_block(calls[-1][1]))
            if not (is_new and output.ndim == 3 and output.is_floating_point()):
                continue
            while calls and isinstance(calls[-1][1], nn.Embedding):
                calls.pop()
        elif _DOES_NOTHING.search(type(module).__name__):
            continue
        calls.append((name, module))
        before = output
    first_block = next((i for i, (_, module) in enumerate(calls) if _is_block(module)), None)
    if first_block and isinstance(calls[0][1], nn.Embedding):
        calls = calls[first_block - 1 :]
    if first_block is not None or len(calls) > _MOST_PLAIN_LAYERS:
        calls = [
            call
            for last, call, following in zip([None, *calls], calls, [*calls[1:], None])
            if following is None
            or _is_block(call[1])
            or has_weights(following[1])
            or _ends_tower(last, call, following)
        ]
    step = -(-len(calls) // _MOST_LAYERS) or 1
    return [name for name, _ in calls[::-step][::-1]]


def _refuse(request: str, names: Sequence[str]) -> ArgumentError:
    nearest = [name for name in names if name.endswith(f".{request}")][:5]
    nearest += difflib.get_close_matches(request, names, 5, 0.5)
    listed = ", ".join(map(repr, dict.fromkeys(nearest or names[:10])))
    return ArgumentError(
        f"the model has no layer {request!r}; "
        + (f"the nearest names are {listed}" if nearest else f"its names start with {listed}")
    )


def _matches(request: Any, modules: dict[str, nn.Module]) -> list[str]:
    if isinstance(request, nn.Module):
        return [name for name, module in modules.items() if module is request][:1]
    if isinstance(request, type):
        return [name for name, module in modules.items() if isinstance(module, request)]
    if isinstance(request, re.Pattern):
        return [name for name in modules if request.fullmatch(name)]
    found = [name for name in modules if fnmatchcase(name, str(request))]
    # "blocks.*" means the blocks, and not every part of them as well, which is "blocks.**".
    level = [name for name in found if name.count(".") == str(request).count(".")]
    return level if level and "**" not in str(request) else found


def resolve(model: nn.Module, requests: Any) -> dict[str, nn.Module | Entry | None]:
    """The modules by name, where "name#2" is a second call and None stands for the input."""
    modules = {name: m for name, m in model.named_modules(remove_duplicate=False) if name}
    special: dict[str, nn.Module | Entry | None] = {INPUT: None, OUTPUT: model}
    special.update(_entries(model, dict(_Structure(model).units(model))))
    if isinstance(requests, (str, int, type, re.Pattern, nn.Module)):
        requests = [requests]
    chosen: dict[str, nn.Module | Entry | None] = {}
    for request in requests:
        base = re.sub(r"#\d+$", "", request) if isinstance(request, str) else ""
        if base in modules or base in special:
            chosen[request] = modules[base] if base in modules else special[base]
        elif found := _matches(request, modules):
            chosen.update((name, modules[name]) for name in found)
        else:
            raise _refuse(str(request), [*modules, *special])
    if not chosen:
        raise ArgumentError("`layers` is empty; leave it out to take the model's blocks")
    return chosen


def call_names(model: nn.Module, name: str, module: nn.Module) -> list[str]:
    """The names of a module's first calls: those that it has in a Sequential that repeats it."""
    path, dot, _ = name.rpartition(".")
    parent = model.get_submodule(path)
    if module is model or not isinstance(parent, nn.Sequential):
        return [name]
    return [path + dot + key for key, member in parent._modules.items() if member is module]
