"""The experiments of chapter 4 and appendix B."""

import io
import shutil
import tarfile
import wave
from pathlib import Path

import numpy as np
import pytest
from program import refusal, run_json

TOYS = ["4.2", "4.3", "4.4", "4.6", "4.7", "4.8", "4.13", "4.14"]
TRAINED = [
    "3.8-pretrained",
    "4.5",
    "4.9",
    "4.10",
    "4.11",
    "4.12",
    *(f"4.{n}" for n in range(15, 23)),
]


def test_the_toy_machines_behave_as_the_thesis_says():
    experiments = run_json("reproduce", *TOYS)["experiments"]
    assert [(entry["name"], entry["held"]) for entry in experiments] == [(n, True) for n in TOYS]
    numbers = experiments[2]["numbers"]
    assert numbers["interaction number at -0.3"] == pytest.approx(3 * -0.3 * 2.25**2, abs=1e-4)


def test_the_condition_numbers_are_the_published_ones():
    found = run_json("reproduce", "B.1")["experiments"][0]["numbers"]["condition numbers"]
    published = [1.98, 12.65, 51.42, 22.97, 1.82, 22.20, 52.72, 13.40, 1.94]
    assert found == pytest.approx(published, rel=0.2)


def test_quick_runs_judge_their_claims_and_share_their_models(shared):
    words = ["--quick", "--data", shared / "data"]
    experiments = run_json("reproduce", *TRAINED, *words)["experiments"]
    assert len(experiments) == len(TRAINED)
    for entry in experiments:
        assert entry["claims"]
        assert not any("nan" in claim["evidence"].split() for claim in entry["claims"])
        assert list(Path(entry["folder"]).glob("*.svg"))
    model = Path("reproduced/models/quick-alphadigits-dbm-0.safetensors")
    written = model.stat().st_mtime_ns
    again = run_json("reproduce", "4.11", *words)["experiments"][0]
    assert again["numbers"] == experiments[4]["numbers"]
    assert model.stat().st_mtime_ns == written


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
    shutil.copy(shared / "data" / "alphadigits.npz", "data")
    contents = {
        f"{digit}_{speaker}_{take}.WAV": stereo_tone(300 * (digit + 1) + 10 * take)
        for digit in range(10)
        for speaker in "ab"
        for take in range(3)
    }
    write_recordings({"README.md": b"tones", **contents})
    words = ["reproduce", "4.5", "--quick", "--data", "data"]
    assert "updates of fsdd-dbm" in run_json(*words)["experiments"][0]["numbers"]
    write_recordings({**contents, "3_c_1.wav": b"not a sound"})
    assert "3_c_1.wav" in refusal(*words)
