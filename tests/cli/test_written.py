"""NumPy, pandas and the safetensors package open what we write."""

import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from formats import read, same
from program import BUILD
from safetensors.numpy import load_file

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
WORDS = np.array(["cat", "a,b", 'say "hi"', "two\nlines", "émeu \U0001f426", "a\tb", "# 1"])


def write(path, **arrays):
    np.savez("given.npz", **arrays)
    subprocess.run([BUILD / "programs" / "rewrite", "given.npz", path, *arrays], check=True)
    return path


def check(found, expected):
    assert set(found) == set(expected)
    for name, values in expected.items():
        # Strings are stored as wide as their UTF-8 bytes, which may be wider than NumPy's.
        np.testing.assert_array_equal(found[name], values, strict=values.dtype.kind != "U")


@pytest.fixture
def numbers(rng):
    """Of odd sizes, so that wide elements follow narrow ones, and not in the order of rows."""
    return {np.dtype(t).name: rng.uniform(0, 100, (5, 3, 7)).astype(t).T for t in TYPES}


def test_numpy_opens_npz(numbers):
    arrays = {**numbers, "net/étage": WORDS}
    with np.load(write("out.npz", **arrays)) as found:
        assert list(found) == list(arrays)
        check(found, arrays)
    with zipfile.ZipFile("out.npz") as archive:
        assert archive.testzip() is None


def test_numpy_maps_npy(rng):
    for values in rng.normal(size=(700, 500)).astype("f4"), np.arange(5), WORDS:
        check({"x": np.load(write("out.npy", x=values), mmap_mode="r")}, {"x": values})


def test_the_safetensors_package_opens_ours(numbers):
    check(load_file(write("out.safetensors", **numbers)), numbers)


@pytest.mark.parametrize(("path", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
def test_pandas_opens_tables(rng, path, separator):
    wide = rng.normal(size=(7, 2)) * 10.0 ** rng.integers(-30, 30, (7, 2))
    wide[1:4, 0] = np.nan, np.inf, -np.inf
    rest = {"single": rng.normal(size=7).astype("f4"), "id": 2**62 + np.arange(7)}
    write(path, word=WORDS, x=wide, **rest)
    exact = {"x_1": float, "x_2": float}  # older versions of pandas round the last digit wrongly
    found = pd.read_csv(path, sep=separator, dtype={"single": "f4"}, converters=exact)
    assert list(found.pop("word")) == list(WORDS)
    check(found, {"x_1": wide[:, 0], "x_2": wide[:, 1], **rest})
    same(read(f"{path}:x_*"), wide)


def test_a_missing_word_alone_in_its_row_is_still_a_row():
    found = pd.read_csv(write("out.csv", word=np.array(["cat", "", "dog"])))
    assert list(found["word"].isna()) == [False, True, False]
