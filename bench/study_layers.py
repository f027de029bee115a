"""Writes the layers of MiniLM that bench_studies.py analyses. Needs PyTorch and transformers.

usage: study_layers.py DATA FOLDER

words.npz has each word's first token, and statements.npz each statement's mean token.
"""

from __future__ import annotations

import csv
import gzip
import importlib
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 32


def rows_of(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_layers(texts: list[Any], by_word: bool, path: Path) -> None:
    transformers = importlib.import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModel.from_pretrained(MODEL).eval().requires_grad_(False)
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))  # so that little is padding
    rows = {}
    for start in range(0, len(order), BATCH):
        chosen = order[start : start + BATCH]
        batch = tokenizer(
            [texts[i] for i in chosen],
            is_split_into_words=by_word,
            padding=True,
            return_tensors="pt",
        )
        states = np.stack(model(**batch, output_hidden_states=True).hidden_states)
        for k, i in enumerate(chosen):
            if by_word:
                words = batch.word_ids(k)
                rows[i] = states[:, k, [words.index(w) for w in range(len(texts[i]))]]
            else:
                length = int(batch["attention_mask"][k].sum())
                rows[i] = states[:, k, :length].mean(axis=1, keepdims=True)
    layers = np.concatenate([rows[i] for i in range(len(texts))], axis=1)
    np.savez(path, **{f"block{i}" if i else "embedding": x for i, x in enumerate(layers)})


def main() -> None:
    data, folder = map(Path, sys.argv[1:])
    sentences = groupby(rows_of(data / "ewt-words.csv.gz"), lambda row: row["sentence"])
    words = [[row["word"] for row in rows] for _, rows in sentences]
    write_layers(words, True, folder / "words.npz")
    statements = [row["statement"] for row in rows_of(data / "statements.csv.gz")]
    write_layers(statements, False, folder / "statements.npz")


if __name__ == "__main__":
    main()
