"""Which layer of a pretrained model suits a new task?

    python examples/python/pretrained.py resnet18|dinov2|distilbert|distilgpt2 [--rows N]

It needs torch with timm or transformers, and the data in Debian's packages dataset-fashion-mnist
and fortunes. The weights are downloaded by those libraries.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import layerwise as lw
import torch

MODELS = {
    "resnet18": "timm/resnet18.a1_in1k",
    "dinov2": "facebook/dinov2-small",
    "distilbert": "distilbert/distilbert-base-uncased",
    "distilgpt2": "distilbert/distilgpt2",
}
FASHION = Path("/usr/share/datasets/fashion-mnist")
FORTUNES = Path("/usr/share/games/fortunes")
CATEGORIES = [
    "art",
    "computers",
    "definitions",
    "men-women",
    "politics",
    "science",
    "songs-poems",
    "work",
]
BATCH = 32


def fashion(rows: int, side: int) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Fashion-MNIST's test images, enlarged and scaled as ImageNet's models expect."""
    images = torch.tensor(lw.load(FASHION / "t10k-images-idx3-ubyte.gz"))[:rows]
    labels = torch.tensor(lw.load(FASHION / "t10k-labels-idx1-ubyte.gz"))[:rows]
    mean = torch.tensor([0.485, 0.456, 0.406])[:, None, None]
    deviation = torch.tensor([0.229, 0.224, 0.225])[:, None, None]
    for grey, label in zip(images.split(BATCH), labels.split(BATCH)):
        large = torch.nn.functional.interpolate(grey[:, None] / 255, side, mode="bilinear")
        yield (large - mean) / deviation, label


def fortunes(rows: int, tokenizer: Any) -> Iterator[dict[str, Any]]:
    """Fortunes, labelled with the files that they are in and cut to 40 tokens."""
    category_of = {
        " ".join(text.split()): category
        for category in CATEGORIES
        for text in (FORTUNES / category).read_text(encoding="utf-8").split("\n%\n")
        if text.strip()
    }
    texts = random.Random(0).sample(list(category_of), min(rows, len(category_of)))
    texts.sort(key=len)  # so that a batch needs little padding
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    for start in range(0, len(texts), BATCH):
        batch = texts[start : start + BATCH]
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=40, return_tensors="pt")
        yield {**tokens, "labels": [category_of[text] for text in batch]}


def task(name: str, rows: int) -> tuple[torch.nn.Module, Iterator[Any]]:
    """A model and its batches."""
    if name == "resnet18":
        import timm

        return timm.create_model(f"hf-hub:{MODELS[name]}", pretrained=True), fashion(rows, 96)
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(MODELS[name])
    if name == "dinov2":
        return model, fashion(rows, 84)
    return model, fortunes(rows, AutoTokenizer.from_pretrained(MODELS[name]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Names the best layer of a pretrained model.")
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--rows", type=int, default=2000)
    given = parser.parse_args()
    model, loader = task(given.model, given.rows)

    layers, labels = lw.capture(model, loader)
    result = lw.analyze(layers, labels, quantiles=0.5, rank=128, standardize=True, refine=True)
    print(result)
    result.save(f"{given.model}.html")


if __name__ == "__main__":
    main()
