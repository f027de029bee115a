"""Passes of a model, with hooks that hand over the output of each chosen layer."""

from __future__ import annotations

import dataclasses
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, wraps
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

from .._errors import ArgumentError, DataError
from . import selection
from .inputs import ARGUMENTS, BESIDE, KEYWORDS, WHOLE, Inputs, arrays_in

Take = Callable[[str, Any], None]

_MAIN_KEYS = ("last_hidden_state", "out", "output", "hidden", "features", "x", "logits")
# How far rounding alone moves a layer between two batch sizes, as a share of its norm.
_ROUNDING = {torch.bfloat16: 4e-2, torch.float16: 5e-3}
_ROUNDING_ON_CPU, _ROUNDING_OF_TF32 = 3e-5, 2e-3


class _Enough(BaseException):
    """Ends a forward pass whose remaining layers nobody asked for."""


def unwrap(model: Any) -> nn.Module:
    """The module within torch.compile and data parallelism, whose hooks run plainly and once."""
    if not isinstance(model, nn.Module):
        raise ArgumentError(f"the model must be a torch.nn.Module, not {type(model).__name__}")
    if isinstance(model, torch.jit.ScriptModule):
        raise ArgumentError("TorchScript runs no hooks; pass the module that it was made from")
    if isinstance(model, (nn.DataParallel, nn.parallel.DistributedDataParallel)):
        return unwrap(model.module)
    return unwrap(model._orig_mod) if hasattr(model, "_orig_mod") else model


def lacks_decoder_input(model: nn.Module, keywords: Collection[str]) -> bool:
    """Whether it is an encoder-decoder of transformers, and these give its decoder nothing."""
    has_decoder = getattr(getattr(model, "config", None), "is_encoder_decoder", False)
    is_given = any(key.startswith("decoder_input") for key in keywords)
    return bool(has_decoder) and hasattr(model, "get_encoder") and not is_given


def tensors_of(output: Any) -> list[Any]:
    """The tensors in what a module returns, the one that carries the features first."""
    if isinstance(output, (torch.Tensor, PackedSequence)):
        return [output]
    if not isinstance(output, Mapping) and dataclasses.is_dataclass(output):
        output = {f.name: getattr(output, f.name) for f in dataclasses.fields(output)}
    if isinstance(output, Mapping):
        first = [key for key in _MAIN_KEYS if key in output]
        output = [output[key] for key in dict.fromkeys([*first, *output])]
    if not isinstance(output, (tuple, list)):
        return []
    found = [tensor for item in output for tensor in tensors_of(item)]
    return sorted(found, key=lambda t: (t.data.ndim == 0, not t.data.is_floating_point()))


@contextmanager
def keeping_random_state(device: torch.device | None = None) -> Iterator[None]:
    """Shuffling and augmentation draw from these generators, which a training loop shares."""
    plain, of_numpy, of_cpu = random.getstate(), np.random.get_state(), torch.get_rng_state()
    if device is None and torch.cuda.is_initialized():
        device = torch.device("cuda", torch.cuda.current_device())
    backend: Any = getattr(torch, device.type, None) if device else None
    of_device = backend.get_rng_state(device) if hasattr(backend, "get_rng_state") else None
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(of_numpy)
        torch.set_rng_state(of_cpu)
        if of_device is not None:
            backend.set_rng_state(of_device, device)


@contextmanager
def _watching(module: nn.Module, see: Callable[[Any], None]) -> Iterator[None]:
    """Hands over each output, also where the model calls `module.forward`, which runs no hooks."""
    plain, own = module.forward, vars(module).get("forward")
    is_hooked = False  # a call is under way that a hook will see

    def before(*_: Any) -> None:
        nonlocal is_hooked
        is_hooked = True

    @wraps(plain)
    def forward(*args: Any, **kwargs: Any) -> Any:
        nonlocal is_hooked
        is_direct = not is_hooked
        try:
            output = plain(*args, **kwargs)
        finally:
            is_hooked = False
        if is_direct:
            see(output)
        return output

    with ExitStack() as stack:
        stack.enter_context(module.register_forward_pre_hook(before))
        stack.enter_context(module.register_forward_hook(lambda _, __, output: see(output)))
        if own is None:
            stack.callback(vars(module).pop, "forward", None)
        else:
            stack.callback(vars(module).update, forward=own)
        vars(module)["forward"] = forward
        yield


class Runner:
    """Calls one model. Every pass starts from the same seed."""

    def __init__(
        self, model: nn.Module, asked: Mapping[str, Any], exact: bool, forward: Any, seed: int
    ) -> None:
        """`asked` is as `selection.resolve` gives it. With `exact` a name means one call of its
        module, and otherwise all."""
        self.model, self.forward = model, forward
        self.modules: dict[str, Any] = {}  # of every layer that has run
        self.asked, self._exact, self._seed = asked, exact, seed
        self._refused: set[str] = set()
        self._callee, self._has_run = model, False
        self.saw_padding = False  # in a mask that `forward` gave the model in the last pass
        tensors = [t for t in chain(model.parameters(), model.buffers()) if not t.is_meta]
        self._device = tensors[0].device if tensors else None
        self._dtype = next((p.dtype for p in model.parameters() if p.is_floating_point()), None)

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Evaluation mode, no gradients and the hooks, all undone afterwards."""
        modes = [(module, module.training) for module in self.model.modules()]

        def restore_modes() -> None:
            self.model.train(modes[0][1])
            for module, training in modes:
                module.training = training

        with ExitStack() as stack:
            stack.callback(restore_modes)
            self.model.eval()
            stack.enter_context(torch.no_grad())
            # Autocast would hand the weights that it cast here, with no gradient, to training.
            stack.callback(torch.clear_autocast_cache)
            if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            for module in {id(m): m for m in self.asked.values() if m is not None}.values():
                stack.enter_context(self._hook(module))
            for module in [self.model, *self.model.children()] if self.forward else ():
                if not isinstance(module, torch.jit.ScriptModule):
                    stack.enter_context(
                        module.register_forward_pre_hook(self._see_mask, with_kwargs=True)
                    )
            yield

    def _see_mask(self, module: nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
        mask: Any = kwargs.get("attention_mask")
        if torch.is_tensor(mask) and mask.ndim == 2 and not mask.is_floating_point():
            self.saw_padding |= not mask.all()

    def _hook(self, module: Any) -> Any:
        asked = [name for name, other in self.asked.items() if other is module]
        if isinstance(module, selection.Entry):
            return module.block.register_forward_pre_hook(
                lambda _, args, kwargs: self._see(asked, asked[:1], module, [args, kwargs]),
                with_kwargs=True,
            )
        names = selection.call_names(self.model, asked[0].partition("#")[0], module)
        see = partial(self._see, asked, names)
        return _watching(module, partial(see, module))

    def _see(self, asked: list[str], names: list[str], module: Any, output: Any) -> None:
        self._calls[id(module)] += 1
        call = self._calls[id(module)]
        name = names[call - 1] if call <= len(names) else f"{names[0]}#{call}"
        is_entry = isinstance(module, selection.Entry)
        if name in asked or not (self._exact or is_entry or all("#" in a for a in asked)):
            self.modules[name] = module
            self._hand_over(name, tensors_of(output)[:1] if is_entry else output)

    def _hand_over(self, name: str, output: Any) -> None:
        self._take(name, output)
        if name in self._awaited:
            self._awaited.remove(name)
            if not self._awaited:
                raise _Enough

    def run(self, inputs: Inputs, take: Take, until: Collection[str] = ()) -> object:
        """Gives each layer to `take`. The pass ends once those in `until` have run."""
        self._take, self._awaited = take, set(until)
        self._calls: Counter[int] = Counter()
        self.saw_padding = False
        tree = inputs.build(self._place)
        given = arrays_in({key: part for key, part in tree.items() if key != BESIDE})
        try:
            with self._seeded(), suppress(_Enough):
                if self.asked.get(selection.INPUT, self.model) is None:
                    self._hand_over(selection.INPUT, given[:1])
                result, self._has_run = self._call(tree), True
                return result
        except ValueError:
            # T5 and Whisper refuse to go on without a target, and their encoder is all there is.
            is_first = not self._has_run and self._callee is self.model and KEYWORDS in tree
            if not (is_first and lacks_decoder_input(self.model, tree[KEYWORDS])):
                raise
            whole: Any = self.model
            self._callee = whole.get_encoder()
            return self.run(inputs, take, until)
        except TypeError as error:
            # A model that takes **kwargs is offered every array, and may hand them to a stricter.
            key = re.search(r"unexpected keyword argument '(\w+)'", str(error))
            if not key or key[1] in self._refused or key[1] not in tree.get(KEYWORDS, ()):
                raise
            self._refused.add(key[1])
            return self.run(inputs, take, until)
        except RuntimeError as error:
            # Some models scale 8-bit pixels themselves, so they are not refused beforehand.
            if self.forward or not given or given[0].dtype != torch.uint8:
                raise
            raise DataError(
                f"the model failed on inputs of uint8 ({error}); make them floats, and scale "
                "them as in training"
            ) from error
        return None

    def _call(self, tree: Any) -> object:
        if self.forward:
            return self.forward(self.model, tree[WHOLE])
        keywords = {key: item for key, item in tree[KEYWORDS].items() if key not in self._refused}
        return self._callee(*tree[ARGUMENTS].values(), **keywords)

    def _place(self, tensor: torch.Tensor) -> torch.Tensor:
        # A copy, as a model may change its input in place.
        dtype = self._dtype if tensor.is_floating_point() else None
        return tensor.to(self._device, dtype, copy=True, memory_format=torch.contiguous_format)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        with keeping_random_state(self._device):
            random.seed(self._seed)
            np.random.seed(self._seed % 2**32)
            torch.default_generator.manual_seed(self._seed)
            backend: Any = getattr(torch, self._device.type, None) if self._device else None
            if hasattr(backend, "set_rng_state"):
                state = torch.Generator(self._device).manual_seed(self._seed).get_state()
                backend.set_rng_state(state, self._device)
            yield

    def agree(self, first: torch.Tensor, second: torch.Tensor) -> bool:
        """Whether two results differ by no more than the model's rounding."""
        if first.shape != second.shape:
            return False
        one = torch.ones(1, 1, device=self._device)
        on_cpu = one.device.type == "cpu"
        precisions = [self._dtype, (one @ one).dtype]  # the latter is autocast's
        plain = _ROUNDING_ON_CPU if on_cpu else _ROUNDING_OF_TF32
        share = max(_ROUNDING.get(dtype, plain) for dtype in precisions if dtype)
        first, second = (x.cpu().double().nan_to_num(0, 0, 0) for x in (first, second))
        return bool((first - second).norm() <= share * second.norm())
