"""A row's values are those of the row alone, whatever its batch, its padding and its side."""

import layerwise as lw
import pytest
import torch
from architectures import ARCHITECTURES, alone, assert_close, between, collate

POOLS = {
    "mean": lambda tokens: tokens.mean(0),
    "max": lambda tokens: tokens.amax(0),
    "first": lambda tokens: tokens[0],
    "last": lambda tokens: tokens[-1],
}


def check(build, seed):
    torch.manual_seed(seed)
    case = build()
    rows, pool = [case.row() for _ in range(6)], case.pools[between(0, len(case.pools) - 1)]
    single, _ = lw.capture(case.model, [collate(case, [row]) for row in rows], pool=pool)
    for name in case.blocks:
        expected = torch.stack([POOLS[pool](alone(case, name, row)) for row in rows])
        assert name in list(single)
        assert_close(single[name], expected, name)
    for side in case.sides if case.padded else ["right"]:
        size, extra = between(2, 6), between(0, 2)
        batches = [collate(case, rows[i : i + size], side, extra) for i in range(0, 6, size)]
        layers, _ = lw.capture(case.model, batches, pool=pool)
        assert list(layers) == list(single)
        for name in layers:
            assert_close(layers[name], single[name], f"{name}, {size} rows, padded {side}")
    return list(single)


@pytest.mark.filterwarnings("error:layer .* is left out")
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_row_comes_out_as_it_does_alone(name):
    check(ARCHITECTURES[name], seed=sum(name.encode()))
