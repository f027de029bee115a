"""The experiments' cache of models, and their readers of data."""

import gzip
import io
import tarfile
import wave
from pathlib import Path

import ase.io
import numpy as np
import pytest
from program import refusal, run, run_json
from scipy.io import savemat


def quick(name, data, *words):
    return run_json("reproduce", name, "--quick", "--data", data, *words)["experiments"][0]


def test_the_interaction_number_is_that_of_equation_4_2():
    numbers = quick("4.4", ".")["numbers"]
    assert numbers["interaction number at -0.3"] == pytest.approx(3 * -0.3 * 2.25**2, abs=1e-4)


def test_a_model_is_reused_only_for_the_same_recipe_seed_and_data(shared):
    def models():
        return {p: p.stat().st_mtime_ns for p in Path("reproduced/models").glob("*.safetensors")}

    Path("data/mnist").mkdir(parents=True)
    for path in (shared / "data/mnist").iterdir():
        Path("data/mnist", path.name).symlink_to(path)
    first, stored = quick("4.11", "data"), models()
    assert quick("4.11", "data")["numbers"] == first["numbers"]
    assert models() == stored
    quick("4.22", "data")  # one name at two rates
    assert len(models()) == 3
    quick("4.11", "data", "--seed", 1)
    assert len(models()) == 4
    images = Path("data/mnist/train-images-idx3-ubyte.gz")
    changed = bytearray(gzip.decompress(images.read_bytes()))
    changed[16 + 1234 * 784 + 400] ^= 1
    images.unlink()
    images.with_suffix("").write_bytes(changed)
    quick("4.11", "data")
    assert len(models()) == 5


def test_the_publishers_files_of_molecules_are_read(shared):
    """They are made here from the copies, with the electron affinity as every property."""
    Path("data").mkdir()
    for name in "mnist", "breast-cancer-wisconsin.data":
        Path("data", name).symlink_to(shared / "data" / name)
    Path("copy").mkdir()
    for path in Path("data").iterdir():
        Path("copy", path.name).symlink_to(path.resolve())
    frames = ase.io.read(shared / "data/qm7b-partial.xyz.gz", ":600")
    ase.io.write("copy/qm7b-partial.xyz", frames, "extxyz")
    words = ["--descriptor", "sorted-coulomb", "--atoms", 23, "--out", "x.npy"]
    run("molecules", "featurize", "copy/qm7b-partial.xyz", *words)
    properties = np.repeat([[frame.info["ea_zindo"]] for frame in frames], 14, axis=1)
    savemat("data/qm7b.mat", {"X": np.load("x.npy").astype(float), "T": properties})
    published, copy = quick("C.3", "data"), quick("C.3", "copy")
    key = "qm7b_noisy_parzen_error_kept"
    assert published["numbers"][key] == pytest.approx(copy["numbers"][key], rel=0.02)
    assert [claim["seeds"] for claim in copy["claims"]] == [1, 1, 0, 0, 1]
    for entry in published, quick("table-5.2", "data"):
        assert all(None not in (claim["value"], claim["control"]) for claim in entry["claims"])

    Path("data/qm7.mat").symlink_to(shared / "data/formats/example_DTNN.mat")
    assert quick("5.5", "data")["claims"][0]["value"] is not None


def stereo_tone(hertz):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((2, 2, 16000, 0, "NONE", ""))
        tone = 9000 * np.sin(2 * np.pi * hertz * np.arange(3000) / 16000)
        sound.writeframes(np.repeat(tone, 2).astype("<i2").tobytes())
    return file.getvalue()


def write_recordings(contents):
    with tarfile.open("data/fsdd.tar.gz", "w:gz") as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(f"recordings/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def test_other_recordings_are_read_and_broken_ones_named(shared):
    Path("data").mkdir()
    Path("data/mnist").symlink_to(shared / "data" / "mnist")
    contents = {
        f"{digit}_{speaker}_{take}.WAV": stereo_tone(300 * (digit + 1) + 10 * take)
        for digit in range(10)
        for speaker in "ab"
        for take in range(3)
    }
    write_recordings({"README.md": b"tones", **contents})
    words = ["reproduce", "4.5", "--quick", "--data", "data"]
    assert "spoken digits (a stand-in): layer 1" in quick("4.5", "data")["numbers"]
    write_recordings({**contents, "3_c_1.wav": b"not a sound"})
    assert "3_c_1.wav" in refusal(*words)
