"""Stores the tasks of bench_pretrained.py that FOLDER lacks. It needs transformers, timm and SciPy.

    python bench/pretrained_layers.py DATA FOLDER TASK...

A layer is a hidden state of transformers or a block of timm, averaged over the pieces of a word,
the tokens of a sentence, the pixels of an image or the frames of a recording.
"""

from __future__ import annotations

import csv
import gzip
import sys
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pretrained_tasks import PASSES, WORD_LABELS, Array, task_file

torch, transformers = import_module("torch"), import_module("transformers")
Image, signal = import_module("PIL.Image"), import_module("scipy.signal")
wavfile = import_module("scipy.io.wavfile")

MODELS = {
    "distilgpt2": "distilbert/distilgpt2",
    "distilbert": "distilbert/distilbert-base-uncased",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "resnet18": "timm/resnet18.a1_in1k",
    "whisper": "openai/whisper-tiny",
}
CHOOSING = 2000
BATCH = 64
WHISPER_POSITION = 320  # samples at 16 kHz

Layers = dict[str, Array]
# The layers, and for each task its `labels`, with `groups` and `choosing` where it sets them.
Pass = tuple[Layers, dict[str, dict[str, Array]]]


def shuffled(items: Sequence[Any]) -> list[Any]:
    return [items[i] for i in np.random.default_rng(0).permutation(len(items))]


def table(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def members(path: Path, suffix: str) -> Iterator[tuple[Path, BytesIO]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(suffix) and (file := archive.extractfile(member)):
                yield Path(member.name), BytesIO(file.read())


def equal_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of inputs that have one length, so that nothing is padded or masked."""
    by_length = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    for indices in by_length.values():
        for start in range(0, len(indices), BATCH):
            yield indices[start : start + BATCH]


def hidden_layers(
    lengths: Sequence[int], forward: Callable[[list[int]], Any], pool: Callable[[int, Any], Any]
) -> Layers:
    """`pool` turns an input's states, layers x positions x units, into layers x rows x units."""
    pooled = {}
    for batch in equal_batches(lengths):
        for index, states in zip(batch, torch.stack(forward(batch).hidden_states, dim=1)):
            pooled[index] = pool(index, states)
    layers = torch.cat([pooled[index] for index in range(len(lengths))], dim=1).numpy()
    return {f"block {i}" if i else "embedding": values for i, values in enumerate(layers)}


def mean_position(_: int, states: Any) -> Any:
    return states.mean(dim=1, keepdim=True)


def text_layers(model: str, tokens: Sequence[list[int]], pool: Callable[[int, Any], Any]) -> Layers:
    network = transformers.AutoModel.from_pretrained(MODELS[model]).eval()

    def forward(batch: list[int]) -> Any:
        return network(torch.tensor([tokens[i] for i in batch]), output_hidden_states=True)

    return hidden_layers([len(ids) for ids in tokens], forward, pool)


def words(model: str, data: Path) -> Pass:
    everything = groupby(table(data / "ewt-words.csv.gz"), lambda row: row["sentence"])
    remaining = iter(shuffled([list(rows) for _, rows in everything]))
    sentences = []
    for wanted in CHOOSING, 6000:  # the last sentence of each part is cut short
        while wanted:
            sentences.append(next(remaining)[:wanted])
            wanted -= len(sentences[-1])

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[model], add_prefix_space=True)
    encoded = tokenizer([[row["word"] for row in s] for s in sentences], is_split_into_words=True)

    def mean_piece(index: int, states: Any) -> Any:
        owners = torch.tensor([-1 if word is None else word for word in encoded.word_ids(index)])
        pieces = (owners == torch.arange(len(sentences[index]))[:, None]).float()
        return pieces / pieces.sum(dim=1, keepdim=True) @ states

    rows = [row for sentence in sentences for row in sentence]
    labels = {name: np.array([row[name] for row in rows]) for name in WORD_LABELS}
    labels["depth"] = labels["depth"].astype(np.float32)
    groups = np.array([int(row["sentence"]) for row in rows])
    tasks = {name: {"labels": values, "groups": groups} for name, values in labels.items()}
    return text_layers(model, encoded["input_ids"], mean_piece), tasks


def sentence_layers(model: str, texts: list[str]) -> Layers:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[model])
    return text_layers(model, tokenizer(texts)["input_ids"], mean_position)


def banking(model: str, data: Path) -> Pass:
    rows = shuffled(table(data / "banking77.csv.gz"))[: 2 * CHOOSING]
    tasks = {"intent": {"labels": np.array([row["category"] for row in rows])}}
    return sentence_layers(model, [row["text"] for row in rows]), tasks


def statements(model: str, data: Path) -> Pass:
    rows = shuffled(table(data / "statements.csv.gz"))[: 2 * CHOOSING]
    tasks = {"true": {"labels": np.array([int(row["true"]) for row in rows])}}
    return sentence_layers(model, [row["statement"] for row in rows]), tasks


def image_layers(model: str, images: Sequence[Array]) -> Layers:
    network = import_module("timm").create_model(f"hf-hub:{MODELS[model]}", pretrained=True).eval()
    mean, std = (torch.tensor(network.pretrained_cfg[key]) for key in ("mean", "std"))
    blocks = {"stem": network.maxpool}
    for stage in "layer1", "layer2", "layer3", "layer4":
        blocks |= {f"{stage}.{i}": block for i, block in enumerate(getattr(network, stage))}
    pooled = defaultdict(list)
    for start in range(0, len(images), BATCH):
        pixels = torch.from_numpy(np.stack(images[start : start + BATCH])) / 255
        values = ((pixels - mean) / std).permute(0, 3, 1, 2)
        values = network.act1(network.bn1(network.conv1(values)))
        for name, block in blocks.items():
            values = block(values)
            pooled[name].append(values.mean(dim=(2, 3)).numpy())
    return {name: np.concatenate(parts) for name, parts in pooled.items()}


def square(image: Any, side: int) -> Array:
    return np.asarray(image.convert("RGB").resize((side, side)))


def clothing(model: str, data: Path) -> Pass:
    files = members(data / "clothing.tar.gz", ".jpg")
    rows = shuffled([(square(Image.open(file), 96), path.parent.name) for path, file in files])
    images, labels = zip(*rows)
    return image_layers(model, images), {"clothing": {"labels": np.array(labels)}}


def mnist(model: str, data: Path) -> Pass:
    def read(name: str, header: int) -> Array:
        content = gzip.decompress((data / "mnist" / name).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    pixels = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    rows = shuffled(range(len(pixels)))[: 2 * CHOOSING]
    labels = read("t10k-labels-idx1-ubyte.gz", 8)[rows].astype(int)
    images = [square(Image.fromarray(pixels[row]), 64) for row in rows]
    return image_layers(model, images), {"mnist": {"labels": labels}}


def speech(model: str, data: Path) -> Pass:
    files = members(data / "fsdd.tar.gz", ".wav")
    rows = shuffled([(*path.stem.split("_")[:2], wavfile.read(file)[1]) for path, file in files])
    digits, speakers, recordings = zip(*rows)
    sounds = [signal.resample_poly(samples / 32768, 2, 1) for samples in recordings]
    lengths = [len(sound) // WHISPER_POSITION for sound in sounds]

    extractor = transformers.AutoFeatureExtractor.from_pretrained(MODELS[model])
    encoder = transformers.AutoModel.from_pretrained(MODELS[model]).encoder.eval()
    positions = encoder.embed_positions.weight

    def forward(batch: list[int]) -> Any:
        # The encoder expects 30 s; with its positions cut, it takes a recording at its own length.
        length = lengths[batch[0]]
        encoder.config.max_source_positions = length
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions[:length])
        cut = [sounds[i][: length * WHISPER_POSITION] for i in batch]
        mel = extractor(cut, sampling_rate=16000, padding="longest", return_tensors="pt")
        return encoder(mel.input_features, output_hidden_states=True)

    digit, speaker = np.array(digits).astype(int), np.array(speakers)
    known = np.isin(speaker, np.unique(speaker)[:4])
    return hidden_layers(lengths, forward, mean_position), {
        "new-speakers": {"labels": digit, "groups": speaker, "choosing": known},
        "digit": {"labels": digit},
        "speaker": {"labels": speaker},
    }


DATA_SETS = {read.__name__: read for read in (words, banking, statements, clothing, mnist, speech)}


def store(data: Path, folder: Path, wanted: Sequence[str]) -> None:
    missing = {task for task in wanted if not task_file(folder, task).exists()}
    for (model, data_set), labels in PASSES.items():
        if missing.isdisjoint(f"{model}-{label}" for label in labels):
            continue
        print(f"running {model} on {data_set}", file=sys.stderr, flush=True)
        with torch.inference_mode():
            layers, tasks = DATA_SETS[data_set](model, data)
        for label, columns in tasks.items():
            columns.setdefault("choosing", np.arange(len(columns["labels"])) < CHOOSING)
            path = task_file(folder, f"{model}-{label}")
            partial = path.with_suffix(".partial")
            with partial.open("wb") as file:
                np.savez(file, allow_pickle=False, **layers, **columns)
            partial.replace(path)


if __name__ == "__main__":
    store(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
