"""Which items to run: those that are scored, and others on which the pooling is chosen.

The library's own subsamples come too late, as they need every row's layers.
"""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

from .examples import Examples, Item, rows_of

_ROWS_PER_CLASS = 20  # as LW_ROWS_PER_CLASS
_LOPSIDED = 0.75  # from this share of one class on, the score weighs all classes alike
_FEWEST_GROUPS = 40  # in a sample of whole groups
_PILOT_ROWS, _FEWEST_PILOT_ROWS = 400, 40


def _bundles(examples: Examples, items: list[Item], wanted: int) -> list[list[Item]]:
    """What is drawn together: whole groups, unless they are so large that a sample has few."""
    if examples.groups is not None:
        groups = defaultdict(list)
        for item in items:
            groups[examples.groups[max(item.rows)]].append(item)
        rows = len(rows_of(items))
        if min(wanted, rows) / rows * len(groups) >= _FEWEST_GROUPS:
            return list(groups.values())
    return [[item] for item in items]


def _take(bundles: list[list[Item]], rows: int) -> list[Item]:
    """Removes bundles from the end until they hold this many rows."""
    taken: list[Item] = []
    while bundles and rows > 0:
        taken += bundles[-1]
        rows -= len(rows_of(bundles.pop()))
    return taken


def _class_of_each_row(examples: Examples, task: str | None) -> list[object] | None:
    labels, *others = examples.labels.values()
    is_class = labels.dtype.kind in "Ub" or (labels.dtype.kind == "i" and task == "classify")
    is_class |= labels.dtype.kind == "i" and len(np.unique(labels)) <= _ROWS_PER_CLASS
    if others or examples.kind == "word" or task == "regress" or not is_class:
        return None
    return list(labels.tolist())


def draw(
    examples: Examples, wanted: int, pilot: bool, task: str | None, seed: int
) -> tuple[list[Item], list[Item]]:
    """The items to score and, with `pilot`, up to a fifth of the data that is not among them."""
    random = np.random.default_rng(seed)
    items, classes = examples.items, _class_of_each_row(examples, task)
    counts = Counter(classes[item.rows[0]] for item in items) if classes else Counter()
    if classes and len(items) > wanted and 10 * len(counts) > wanted > 10 * _ROWS_PER_CLASS:
        names, rows = list(counts), 0
        kept: set[object] = set()
        for k in random.permutation(len(names)):
            if rows < wanted or len(kept) < wanted // _ROWS_PER_CLASS:
                kept.add(names[k])
                rows += counts[names[k]]
        items = [item for item in items if classes[item.rows[0]] in kept]
        if len(kept) < len(names):
            examples.notes.append(
                f"the score is for {len(kept)} of the {len(names)} classes, so that each has "
                "enough rows; more samples take in more"
            )

    bundles = _bundles(examples, items, wanted)
    bundles = [bundles[k] for k in random.permutation(len(bundles))]
    spare = min(_PILOT_ROWS, len(rows_of(items)) // 5)
    aside = _take(bundles, spare if pilot and spare >= _FEWEST_PILOT_ROWS else 0)
    scored = _take(bundles, wanted)
    if classes and max(counts.values()) > _LOPSIDED * len(items):
        drawn = Counter(classes[item.rows[0]] for item in scored)
        for item in (item for bundle in bundles for item in bundle):
            drawn[classes[item.rows[0]]] += 1
            if drawn[classes[item.rows[0]]] <= _ROWS_PER_CLASS:
                scored.append(item)
    return scored, aside
