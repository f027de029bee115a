"""From a name, a folder or an .onnx file to a network, or to one line that says why not."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import huggingface_hub as hub
import torch
import transformers
from huggingface_hub import errors

from .._errors import ArgumentError, DataError, Error, FileError, FormatError
from .examples import Kind
from .inputs import TimmImages, open_inputs
from .network import Network
from .pretrained import TimmNetwork, TransformersNetwork

_MAIN_INPUTS = {
    "input_ids": ("text", "word"),
    "pixel_values": ("image",),
    "input_values": ("sound",),
    "input_features": ("sound",),
}
_WEIGHT_SOURCES = ("url", "file", "hf_hub_id", "hf_hub_filename", "source")


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """They would report every head that goes unused, and draw a bar for each file they open."""
    with ExitStack() as undo:
        for logger in map(logging.getLogger, ("transformers", "huggingface_hub", "timm")):
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        if transformers.logging.is_progress_bar_enabled():
            undo.callback(transformers.logging.enable_progress_bar)
            downloads = not hub.utils.are_progress_bars_disabled()
            transformers.logging.disable_progress_bar()
            if downloads and os.isatty(2):
                hub.utils.enable_progress_bars()
        yield


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _explained(name: str, error: Exception) -> Error:
    def caused_by(*kinds: type) -> bool:
        return any(isinstance(cause, kinds) for cause in _causes(error))

    if caused_by(errors.GatedRepoError):
        return FileError(
            f"{name}: this model is gated; accept its terms on its page at Hugging Face, and log "
            "in with `hf auth login`"
        )
    if caused_by(errors.RepositoryNotFoundError, errors.HFValidationError):
        return FileError(
            f"{name}: there is no such folder, file or model; check the name, or log in with "
            "`hf auth login` if the model is private"
        )
    if caused_by(errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled):
        return FileError(
            f"{name}: this model is not on this machine, and Hugging Face cannot be reached or "
            "refuses it; check the name and the network, or name a local folder"
        )
    if "trust_remote_code" in str(error):
        return ArgumentError(
            f"{name}: this model brings code of its own; if you trust it, add `trust_remote_code`"
        )
    return FormatError(f"{name}: cannot load this model: {' '.join(str(error).split())[:300]}")


def _fetch(place: str, file: str) -> Path | None:
    """A file of a folder or of a model on the hub, if it has one."""
    if os.path.isdir(place):
        return Path(place, file) if Path(place, file).exists() else None
    try:
        return Path(hub.hf_hub_download(place, file))
    except errors.EntryNotFoundError as error:
        if isinstance(error, errors.LocalEntryNotFoundError):
            raise
        return None


def _config(place: str) -> dict[str, Any]:
    path = _fetch(place, "config.json")
    return dict(json.loads(path.read_bytes())) if path else {}


def _check_kind(name: str, takes: tuple[str, ...], kind: Kind) -> None:
    if kind not in takes:
        raise DataError(f"{name}: this model takes {takes[0]}s, and the data holds {kind}s")


def _open_onnx(place: str, path: Path, kind: Kind, remote_code: bool, threads: int) -> Network:
    import onnx

    from .onnx_network import OnnxNetwork

    try:
        inputs = open_inputs(kind, place, _config(place), remote_code)
    except (OSError, ValueError) as error:
        files = "tokenizer.json" if kind in ("text", "word") else "preprocessor_config.json"
        raise FileError(
            f"{path}: nothing says how to prepare {kind}s for it; put its {files} and config.json "
            "beside it"
        ) from error
    return OnnxNetwork(onnx.load(path), inputs, kind, threads)


def _locate_onnx(name: str) -> tuple[str, Path]:
    """Where its processor lies, and the file: a local one, or OWNER/MODEL/FILE.onnx on the hub."""
    path, parts = Path(name), PurePosixPath(name).parts
    if path.is_file():
        marks = ("config.json", "tokenizer.json", "preprocessor_config.json")
        folders = [path.absolute().parent, path.absolute().parent.parent]
        found = (folder for folder in folders if any((folder / m).exists() for m in marks))
        return str(next(found, folders[0])), path
    if len(parts) > 2 and not os.path.exists(parts[0]) and not name.startswith("."):
        place = "/".join(parts[:2])
        if fetched := _fetch(place, "/".join(parts[2:])):
            return place, fetched
    raise FileError(f"{name}: there is no such file")


def _open_timm(source: str, config: dict[str, Any]) -> Network:
    import timm

    module: Any = timm.create_model(source, pretrained=True, num_classes=0)
    processing = {k: v for k, v in module.pretrained_cfg.items() if k not in _WEIGHT_SOURCES}
    architecture = config.get("architecture") or processing["architecture"]
    config = {**config, "architecture": architecture, "pretrained_cfg": processing}
    return TimmNetwork(module, TimmImages(processing), config)


def _open(name: str, kind: Kind, remote_code: bool, threads: int) -> Network:
    if name.lower().endswith(".onnx") and not os.path.isdir(name):
        return _open_onnx(*_locate_onnx(name), kind, remote_code, threads)
    if os.path.isfile(name):
        raise ArgumentError(f"{name}: name the model's folder, or a file that ends in .onnx")
    if kind == "image" and "/" not in name and not os.path.isdir(name):
        import timm

        if timm.is_model(name):
            return _open_timm(name, {})
    config = _config(name)
    if not config:
        raise FormatError(
            f"{name}: this is no model of transformers or timm: it has no config.json"
        )
    if "architecture" in config and "model_type" not in config:
        _check_kind(name, ("image",), kind)
        return _open_timm(f"{'local-dir' if os.path.isdir(name) else 'hf-hub'}:{name}", config)
    try:
        whole, loaded = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=remote_code, dtype=torch.float32, output_loading_info=True
        )
    except OSError:
        for file in ("model.onnx", "onnx/model.onnx"):
            path = None
            with suppress(OSError):
                path = _fetch(name, file)
            if path:
                return _open_onnx(name, path, kind, remote_code, threads)
        raise
    if not any(hasattr(whole, f"{tower}_model") for tower in ("text", "vision", "audio")):
        _check_kind(name, _MAIN_INPUTS.get(whole.main_input_name, (kind,)), kind)
    inputs = open_inputs(kind, name, config, remote_code)
    network = TransformersNetwork(whole, inputs, kind, remote_code)
    if missing := [x for key, x in whole.named_parameters() if key in loaded["missing_keys"]]:
        network.refuse_missing(name, missing)
    return network


def open_network(
    name: str, kind: Kind, remote_code: bool, threads: int, layers: dict[str, str] | None = None
) -> Network:
    """`threads` is for ONNX Runtime, where 0 means all. `layers` are found, unless given."""
    try:
        network = _open(os.path.expanduser(name), kind, remote_code, threads)
        network.layers = layers or network.layers
        return network
    except (Error, ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:  # each library has its own kinds, for a file that it cannot load
        raise _explained(name, error) from error
