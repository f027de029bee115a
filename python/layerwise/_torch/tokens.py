"""Which tokens of a batch become rows, alone or as the pieces of a word, and their labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._errors import DataError
from .inputs import is_array

UNLABELLED = -100  # as PyTorch's losses have it


@dataclass
class Words:
    numbers: torch.Tensor  # rows by positions: the word that each belongs to, or -1
    rows: NDArray[Any]  # of each word
    labels: NDArray[Any] | None


def label_width(labels: Any) -> int | None:
    """The number of positions, if the labels are an array that may have one for each."""
    return int(labels.shape[1]) if is_array(labels) and labels.ndim > 1 else None


def _is_labelled(label: Any) -> bool:
    if isinstance(label, list):
        return all(map(_is_labelled, label))
    return label is not None and label == label and label != UNLABELLED


def _lists(values: Any, what: str, rows: int) -> list[list[Any]]:
    lists = [row.tolist() if is_array(row) else row for row in values]
    if len(lists) != rows or not all(isinstance(row, (list, tuple)) for row in lists):
        raise DataError(f'rows="tokens" needs a list of {what} for each sequence of a batch')
    return lists


def _pieces(real: list[bool], word_ids: list[Any] | None) -> list[tuple[int, list[int]]]:
    """Each word's number in its sequence, and its positions."""
    places = [place for place, is_real in enumerate(real) if is_real]
    if word_ids is None:
        return [(number, [place]) for number, place in enumerate(places)]
    if len(word_ids) not in (len(real), len(places)):
        raise DataError(f"a sequence has {len(real)} positions, but {len(word_ids)} word_ids")
    ids = [word_ids[place] for place in places] if len(word_ids) == len(real) else word_ids
    words: list[tuple[int, list[int]]] = []
    for place, word, before in zip(places, ids, [None, *ids]):
        if word is not None and word >= 0:
            # The second text of a pair counts from 0 again, so only neighbours are one word.
            if word != before:
                words.append((int(word), []))
            words[-1][1].append(place)
    return words


def find_words(real: torch.Tensor, labels: Any, word_ids: Any) -> Words:
    """Labels are one for each position or, in shorter lists, for each word. Without labels every
    word counts, and without `word_ids` every real token is a word."""
    rows, width = real.shape
    id_lists = [None] * rows if word_ids is None else _lists(word_ids, "word_ids", rows)
    label_lists = None if labels is None else _lists(labels, "labels", rows)
    by_position = label_lists is not None and all(len(row) == width for row in label_lists)
    numbers, found = np.full((rows, width), -1), []
    owners: list[int] = []
    for row, (is_real, ids) in enumerate(zip(real.tolist(), id_lists)):
        words = _pieces(is_real, ids)
        own = label_lists[row] if label_lists else []
        if label_lists and not by_position:
            needed = words[-1][0] + 1 if words else 0
            if len(own) < needed or (ids is None and any(map(_is_labelled, own[needed:]))):
                raise DataError(
                    f"a sequence has {len(own)} labels for {needed} "
                    f"{'tokens' if ids is None else 'words'} in {width} positions; give one for "
                    "each position, or one for each word and the batch's word_ids"
                )
        for number, places in words:
            if label_lists:
                marks = [own[place] for place in places] if by_position else [own[number]]
                if (label := next(filter(_is_labelled, marks), None)) is None:
                    continue
                found.append(label)
            numbers[row, places] = len(owners)
            owners.append(row)
    gathered = np.array(found) if label_lists else None
    return Words(torch.from_numpy(numbers), np.array(owners, dtype=np.int64), gathered)
