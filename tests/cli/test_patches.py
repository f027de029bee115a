"""Patches, grey and whitening: the input stage of the learners."""

import numpy as np
import pytest
from learners import encode, train
from numpy.lib.stride_tricks import sliding_window_view
from program import refusal

LUMA = [0.299, 0.587, 0.114]


def all_patches(pictures, side):
    """Of pictures by height by width by colours."""
    windows = sliding_window_view(pictures, (side, side), axis=(1, 2))
    return np.moveaxis(windows, 3, -1).reshape(-1, side, side, pictures.shape[-1])


@pytest.fixture
def pictures(rng):
    return rng.integers(256, size=(3, 9, 7, 3), dtype=np.uint8)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("grey", [False, True])
def test_patches_are_the_pictures_windows(pictures, planar, grey):
    expected = all_patches(pictures, 4)
    if grey:
        expected = expected @ LUMA
    elif planar:
        expected = np.moveaxis(expected, -1, 1)
    given = np.moveaxis(pictures, -1, 1) if planar else pictures
    train("pca", given, "--patch", 4, "--hidden", 2, *["--grey"] * grey)
    assert encode(given)["input"] == pytest.approx(expected.reshape(len(expected), -1))


def test_fewer_patches_are_drawn_from_every_picture(pictures):
    assert train("pca", pictures, "--patch", 4, "--patches", 30, "--hidden", 2)["rows"] == 30
    windows = all_patches(pictures, 4).reshape(3, -1, 48)
    for i, patch in enumerate(encode(pictures)["input"]):
        assert (windows[i // 10] == patch).all(axis=1).any()


def test_later_inputs_may_be_patches_or_other_pictures(pictures):
    train("pca", pictures, "--patch", 4, "--hidden", 2)
    turned = pictures.transpose(0, 2, 1, 3)
    for given in (pictures[:, :4, :4], pictures[:, :6, :5], turned):
        assert (encode(given)["input"] == all_patches(given, 4).reshape(-1, 48)).all()
    patches = all_patches(pictures, 4).reshape(-1, 48)
    assert (encode(patches)["input"] == patches).all()
    planar = np.moveaxis(pictures, -1, 1)
    assert (encode(planar)["input"] == patches).all()
    assert (encode(planar[:, :, :4, :4])["input"] == encode(pictures[:, :4, :4])["input"]).all()


def test_flat_rows_take_their_shape_from_a_flag(pictures):
    flat = pictures.reshape(3, -1)
    train("pca", flat, "--patch", 4, "--shape", "9,7,3", "--hidden", 2)
    assert (encode(flat)["input"] == all_patches(pictures, 4).reshape(-1, 48)).all()


def test_one_picture_without_its_first_axis_is_explained(pictures):
    np.save("x.npy", pictures[0])
    message = refusal("train", "pca", "--inputs", "x.npy", "--patch", 4, "--out", "m")
    assert "even for one picture" in message


def test_pictures_of_other_colours_are_refused(pictures):
    train("pca", pictures, "--patch", 4, "--hidden", 2)
    np.save("x.npy", pictures[..., 0])
    assert "3 channels" in refusal("encode", "m.model", "--inputs", "x.npy", "--out", "y.npz")


def test_whitening_is_the_symmetric_root_of_the_covariance(rng):
    x = rng.normal(size=(3000, 20)) @ rng.normal(size=(20, 20)) + 1e6
    words = ["--whiten", "--whiten-floor", 0.01, "--scale", "none", "--steps", 1]
    train("sparse-coding", x, *words)
    values, vectors = np.linalg.eigh(np.cov(x.T))
    root = vectors / np.sqrt(values + 0.01 * values.mean()) @ vectors.T
    assert encode(x)["input"] == pytest.approx((x - x.mean(axis=0)) @ root, abs=1e-4)
