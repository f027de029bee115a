"""Texts, sentences, images and sounds as the arrays that a model takes, by its own processor."""

from __future__ import annotations

import io
import json
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .examples import Item, Kind, Remarks

_BATCH_ROWS = 256
_MOST_WAITING_BYTES = 200_000_000
_LONGEST_SECONDS = 30
_STEPS_PER_SECOND = 10  # silence fills a sound's last step, so that sounds can share a batch


class Encoded(NamedTuple):
    arrays: dict[str, NDArray[Any]]  # without an axis for the batch
    rows: Sequence[int]
    words: Sequence[int] = ()  # each token's place in `rows`, or -1


class Unreadable(Exception):
    """The input cannot be given to a model; the message says why."""


def _source(value: Any) -> Any:
    if isinstance(value, dict):
        value = value.get("bytes") or value.get("path")
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    return io.BytesIO(value) if isinstance(value, bytes) else value


class Inputs:
    batch_values = 0  # of the main input: as many as keep a processor's caches warm

    def __init__(self, processor: Any) -> None:
        self.processor = processor

    def encode(self, item: Item, remarks: Remarks) -> Iterator[Encoded]:
        raise NotImplementedError

    def example(self) -> Item:
        """Any input, to see what a model does with it."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        self.processor.save_pretrained(folder)


class Texts(Inputs):
    batch_values = 1024

    def __init__(self, tokenizer: Any, longest: int) -> None:
        super().__init__(tokenizer)
        self.longest = longest

    def example(self) -> Item:
        return Item("one two three four five", [0])

    def _tokens(self, text: Any, **options: Any) -> Any:
        return self.processor(text, return_attention_mask=True, verbose=False, **options)

    def encode(self, item: Item, remarks: Remarks) -> Iterator[Encoded]:
        tokens = self._tokens(item.value)
        if len(tokens["input_ids"]) > self.longest:
            remarks.add(f"texts cut to their first {self.longest} tokens", item.rows[0])
            tokens = self._tokens(item.value, truncation=True, max_length=self.longest)
        if not tokens["input_ids"]:
            raise Unreadable("it has no tokens")
        yield Encoded({key: np.array(ids, np.int64) for key, ids in tokens.items()}, item.rows)


class Words(Texts):
    def example(self) -> Item:
        return Item(super().example().value.split(), range(5))

    def encode(self, item: Item, remarks: Remarks) -> Iterator[Encoded]:
        words, rows = list(item.value), item.rows
        if max(rows, default=-1) < 0:
            return
        tokens = self._tokens(words, is_split_into_words=True)
        if len(tokens["input_ids"]) > self.longest and len(words) > 1:
            first = next(row for row in rows if row >= 0)
            remarks.add(f"sentences split into parts of at most {self.longest} tokens", first)
            half = len(words) // 2
            yield from self.encode(Item(words[:half], rows[:half]), remarks)
            yield from self.encode(Item(words[half:], rows[half:]), remarks)
            return
        # A tokenizer drops a word of control characters, which would lose its row.
        dropped = set(range(len(words))) - set(tokens.word_ids())
        unknown = self.processor.unk_token or "?"
        if any(words[k] != unknown for k in dropped):
            words = [unknown if k in dropped else word for k, word in enumerate(words)]
            yield from self.encode(Item(words, rows), remarks)
            return
        if len(tokens["input_ids"]) > self.longest:
            cut = {"truncation": True, "max_length": self.longest}
            tokens = self._tokens(words, is_split_into_words=True, **cut)
        arrays = {key: np.array(ids, np.int64) for key, ids in tokens.items()}
        yield Encoded(arrays, rows, [-1 if k is None else k for k in tokens.word_ids()])


class Images(Inputs):
    batch_values = 8 * 3 * 224 * 224

    def example(self) -> Item:
        return Item(np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8), [0])

    def _pixels(self, image: Any) -> dict[str, NDArray[Any]]:
        arrays = self.processor(images=image, return_tensors="pt")
        return {"pixel_values": arrays["pixel_values"][0].numpy()}

    def encode(self, item: Item, remarks: Remarks) -> Iterator[Encoded]:
        from PIL import Image, ImageOps

        image = _source(item.value)
        try:
            if isinstance(image, np.ndarray):
                image = Image.fromarray(image)
            if isinstance(image, Image.Image):
                image = ImageOps.exif_transpose(image)
            else:
                with Image.open(image) as opened:
                    image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I;16"):  # `convert` would clip it at 255
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = image.convert("RGB")
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise Unreadable(error) from error
        yield Encoded(self._pixels(image), item.rows)


class TimmImages(Images):
    """The processor is a timm model's `pretrained_cfg`, which is saved with the model."""

    def __init__(self, settings: dict[str, Any]) -> None:
        from timm.data import create_transform, resolve_data_config

        super().__init__(settings)
        self._transform = create_transform(**resolve_data_config(pretrained_cfg=settings))

    def _pixels(self, image: Any) -> dict[str, NDArray[Any]]:
        is_grey = self.processor.get("input_size", [3])[0] == 1
        return {"x": self._transform(image.convert("L") if is_grey else image).numpy()}

    def save(self, folder: Path) -> None:
        if not (folder / "config.json").exists():
            (folder / "config.json").write_text(json.dumps({"pretrained_cfg": self.processor}))


class Sounds(Inputs):
    batch_values = 160_000

    def example(self) -> Item:
        rate = self.processor.sampling_rate
        noise = np.random.default_rng(0).normal(0, 0.1, rate)
        return Item({"array": noise, "sampling_rate": rate}, [0])

    def _wave(self, value: Any) -> NDArray[Any]:
        """In one channel and at the model's rate; a little more than is used, if there is more."""
        import soundfile
        from scipy.signal import resample_poly

        try:
            if isinstance(value, dict) and "array" in value:
                wave, rate = np.asarray(value["array"], np.float32), value["sampling_rate"]
            else:
                with soundfile.SoundFile(_source(value)) as file:
                    rate = file.samplerate
                    wave = file.read((_LONGEST_SECONDS + 1) * rate, "float32")
        except (OSError, RuntimeError) as error:
            raise Unreadable(error) from error
        if wave.size == 0 or not np.isfinite(wave).all():
            raise Unreadable("it has no samples, or some that are not finite")
        mono = wave.mean(axis=int(wave.shape[1] < len(wave))) if wave.ndim > 1 else wave
        return np.asarray(resample_poly(mono, self.processor.sampling_rate, rate), np.float32)

    def encode(self, item: Item, remarks: Remarks) -> Iterator[Encoded]:
        wave, rate = self._wave(item.value), self.processor.sampling_rate
        seconds = min(getattr(self.processor, "chunk_length", None) or math.inf, _LONGEST_SECONDS)
        if len(wave) > seconds * rate:
            remarks.add(f"sounds cut to their first {seconds:g} s", item.rows[0])
            wave = wave[: int(seconds * rate)]
        wave = np.pad(wave, (0, -len(wave) % (rate // _STEPS_PER_SECOND)))
        # Whisper's processor would fill every sound up to 30 s.
        own_length = {"padding": "longest"} if hasattr(self.processor, "n_samples") else {}
        arrays = self.processor(wave, sampling_rate=rate, return_tensors="np", **own_length)
        yield Encoded({key: np.asarray(values[0]) for key, values in arrays.items()}, item.rows)


def open_inputs(kind: Kind, place: str, config: dict[str, Any], remote_code: bool) -> Inputs:
    """The processor that lies with a model, whose config.json holds `config`."""
    if "pretrained_cfg" in config:
        return TimmImages(config["pretrained_cfg"])
    import transformers

    trust = {"trust_remote_code": remote_code}
    if kind == "image":
        return Images(transformers.AutoImageProcessor.from_pretrained(place, **trust))
    if kind == "sound":
        return Sounds(transformers.AutoFeatureExtractor.from_pretrained(place, **trust))
    spaces = {"add_prefix_space": True} if kind == "word" else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(place, **trust, **spaces)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:  # made up for want of files
        raise OSError("it has no tokenizer")
    config = config.get("text_config") or config
    positions = config.get("max_position_embeddings") or config.get("n_positions") or -1
    longest = tokenizer.model_max_length
    if longest > positions > 0:  # RoBERTa and its kin keep two positions for themselves
        longest = positions - 2 * (positions % 8 == 2)
    return (Words if kind == "word" else Texts)(tokenizer, longest if longest < 10**6 else 512)


def in_batches(encoded: Iterable[Encoded], values: int) -> Iterator[list[Encoded]]:
    """Inputs of one length share a batch, so that none is padded and no other row bears on it."""
    waiting: dict[object, list[Encoded]] = defaultdict(list)
    held = 0
    for one in encoded:
        main = next(iter(one.arrays.values()))
        batch = waiting[main.shape]
        batch.append(one)
        held += main.nbytes
        if len(batch) * main.size >= values or len(batch) == _BATCH_ROWS:
            held -= len(batch) * main.nbytes
            yield waiting.pop(main.shape)
        if held > _MOST_WAITING_BYTES:
            yield from waiting.values()
            waiting, held = defaultdict(list), 0
    yield from waiting.values()
