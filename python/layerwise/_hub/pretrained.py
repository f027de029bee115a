"""Models of transformers and of timm. Both are shortened through their configuration, so that their
own library loads the result."""

from __future__ import annotations

import copy
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch

from .examples import Kind
from .inputs import Inputs
from .network import Network
from .torch_network import TorchNetwork

_TOWERS = {"text": "text", "word": "text", "image": "vision", "sound": "audio"}
_DECODER_DEPTHS = ("decoder_layers", "num_decoder_layers")
_STAGE_LISTS = ("hidden_sizes", "num_heads", "num_attention_heads")
_DERIVED = ("out_features", "out_indices", "stage_names", "_out_features", "_out_indices")


def _copy_weights(source: torch.nn.Module, target: torch.nn.Module) -> None:
    shapes = {name: tensor.shape for name, tensor in target.state_dict().items()}
    weights = {k: v for k, v in source.state_dict().items() if shapes.get(k) == v.shape}
    target.load_state_dict(weights, strict=False)


def _with_stages(settings: dict[str, Any], depths: list[int]) -> dict[str, Any]:
    lists = {k: v[: len(depths)] for k in _STAGE_LISTS if isinstance(v := settings.get(k), list)}
    return {**lists, "depths": depths}


def _with_blocks(settings: dict[str, Any], key: str, count: int) -> dict[str, Any]:
    lists = {
        name: values[:count]
        for name, values in settings.items()
        if isinstance(values, list) and len(values) == settings[key] and "conv" not in name
        if "layer" in name or "attention" in name
    }
    return {**lists, key: count}


class TransformersNetwork(TorchNetwork):
    """Of two towers, the one for the data runs; of an encoder and a decoder, the encoder."""

    library = "transformers"

    def __init__(self, whole: Any, inputs: Inputs, kind: Kind, remote_code: bool) -> None:
        part = getattr(whole, f"{_TOWERS[kind]}_model", whole)
        if part is whole and whole.config.is_encoder_decoder:
            part = whole.get_encoder()
        super().__init__(part, inputs, kind)
        self._whole, self._remote_code = whole.eval(), remote_code
        self._takes = set(inspect.signature(part.forward).parameters)

    def call(self, arrays: dict[str, torch.Tensor]) -> object:
        part: Any = self.module
        given = {"use_cache": False, **arrays}
        with ExitStack() as undo:
            if hasattr(part, "max_source_positions") and hasattr(part, "conv2"):
                self._fit_positions(part, (arrays["input_features"].shape[-1] + 1) // 2, undo)
            return part(**{key: value for key, value in given.items() if key in self._takes})

    @staticmethod
    def _fit_positions(encoder: Any, count: int, undo: ExitStack) -> None:
        """Whisper's encoder insists on 30 s only because its table of positions is that long."""
        table = encoder.embed_positions
        for owner, name, value in (
            (encoder.config, "max_source_positions", count),
            (table, "num_embeddings", count),
            (table.weight, "data", table.weight.data[:count]),
        ):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    def _built(self, config: Any) -> TransformersNetwork:
        from transformers import AutoModel

        whole = AutoModel.from_config(config, trust_remote_code=self._remote_code).float()
        return TransformersNetwork(whole, self.inputs, self.kind, self._remote_code)

    def untrained(self) -> Network:
        network = self._built(copy.deepcopy(self._whole.config))
        network.layers = self.layers
        return network

    def _changed(self, changes: dict[str, Any], others: bool) -> Network:
        """With `others`, a decoder or a second tower loses its blocks too."""
        config = self._whole.config
        settings = config.to_dict()
        own = settings.get(f"{_TOWERS[self.kind]}_config") or settings
        own.update(changes)
        for key in _DERIVED:
            own.pop(key, None)
        if others:
            settings.update({key: 0 for key in _DECODER_DEPTHS if key in settings})
            for tower in (settings.get(f"{name}_config") for name in _TOWERS.values()):
                if tower and tower is not own and own is not settings:
                    tower["num_hidden_layers"] = 0
            if self.kind == "sound" and config.is_encoder_decoder:  # the decoder's words
                settings.update({key: 0 for key in settings if key.endswith("_token_id")})
                settings.update(vocab_size=1, suppress_tokens=None, begin_suppress_tokens=None)
        network = self._built(type(config).from_dict(settings))
        _copy_weights(self._whole, network._whole)
        return network

    def shortened(self, layers: list[str]) -> Iterator[Callable[[], Network]]:
        config = self._whole.config
        config = getattr(config, f"{_TOWERS[self.kind]}_config", None) or config
        settings, depths = config.to_dict(), self.stages_through(layers[-1])
        key = config.attribute_map.get("num_hidden_layers", "num_hidden_layers")
        ways = []
        if "depths" in settings:
            depths = depths or [1]
            rest = len(settings["depths"]) - len(depths)
            ways = [_with_stages(settings, depths), {"depths": depths + [0] * rest}]
        elif key in settings:
            ways = [_with_blocks(settings, key, n) for n in sorted({sum(depths), sum(depths) or 1})]
        for changes in ways:
            yield from (partial(self._changed, changes, others) for others in (True, False))

    def depth(self) -> int | None:
        return getattr(getattr(self.module, "config", None), "num_hidden_layers", None)

    def parameters(self) -> int:
        return sum(tensor.numel() for tensor in self._whole.parameters())

    def save(self, folder: Path) -> None:
        self._whole.save_pretrained(folder)
        self.inputs.save(folder)


class TimmNetwork(TorchNetwork):
    """`config` is what config.json holds: the architecture, its arguments and its processing."""

    library = "timm"

    def __init__(self, module: torch.nn.Module, inputs: Inputs, config: dict[str, Any]) -> None:
        super().__init__(module, inputs, "image")
        self._config = config

    def call(self, arrays: dict[str, torch.Tensor]) -> object:
        return self.module(arrays["x"])

    def _built(self, changes: dict[str, Any]) -> TimmNetwork:
        import timm

        arguments = {**self._config.get("model_args", {}), **changes}
        module = timm.create_model(
            self._config["architecture"],
            pretrained_cfg=dict(self._config["pretrained_cfg"]),
            **{**arguments, "num_classes": 0},
        )
        return TimmNetwork(module, self.inputs, {**self._config, "model_args": arguments})

    def untrained(self) -> Network:
        network = self._built({})
        # timm starts a residual branch at zero, which would make the block pass its input on.
        for name, tensor in network.module.named_parameters():
            if name.endswith("weight") and tensor.ndim == 1 and not tensor.any():
                torch.nn.init.ones_(tensor)
        network.layers = self.layers
        return network

    def _changed(self, changes: dict[str, Any]) -> Network:
        network = self._built(changes)
        _copy_weights(self.module, network.module)
        return network

    def shortened(self, layers: list[str]) -> Iterator[Callable[[], Network]]:
        names = list(self.layers)
        last, whole = names.index(layers[-1]), self.stages_through(names[-1])
        takes = inspect.signature(type(self.module).__init__).parameters
        # Some architectures refuse a single block, and some an empty stage.
        for least, end in product((0, 1), names[last : last + 2]):
            depths = self.stages_through(end)
            counts = depths + [least] * (len(whole) - len(depths))
            ways = {"depth": sum(counts)} if len(whole) == 1 else {}
            for key, value in {**ways, "depths": counts, "layers": counts}.items():
                if key in takes:
                    yield partial(self._changed, {key: value})

    def save(self, folder: Path) -> None:
        from safetensors.torch import save_model

        processing = {**self._config["pretrained_cfg"], "num_classes": 0}
        kept = {key: self._config.get(key, {}) for key in ("architecture", "model_args")}
        config = {**kept, "num_classes": 0, "pretrained_cfg": processing}
        (folder / "config.json").write_text(json.dumps(config, indent=2))
        save_model(self.module, str(folder / "model.safetensors"))
