"""The manual's examples, on made-up files and variables with the names that the pages use."""

import shutil
import subprocess
from pathlib import Path

import anndata
import layerwise as lw
import numpy as np
import pandas as pd
import pytest
from chemistry import SYMBOLS, some_molecules, write_xyz
from pages import PAGES, blocks, needs_torch, run_block
from program import BUILD, PROGRAM, run
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform

RNG = np.random.default_rng(0)
Y = np.arange(120) % 3
X = (RNG.random((3, 64))[Y] + RNG.random((120, 64))) / 2
LAYERS = {"input": X, "conv1": X[:, :20], "fc": X[:, :3] + np.eye(3)[Y]}
LOGITS = LAYERS["fc"]

VARIABLES = {
    **dict.fromkeys(["x", "x_test", "new", "recording"], X),
    **dict.fromkeys(["y", "y_test"], Y),
    **dict.fromkeys(["known_layers", "new_layers"], LAYERS),
    "logits": LOGITS,
}


def write_arrays():
    arrays = {
        "x new features v1 it": X,
        "y labels test-labels build/demo/labels": Y,
        "images new-images train test": X.reshape(-1, 8, 8),
        "photos": RNG.random((2, 24, 24, 3)),
        "logits": LOGITS,
    }
    for names, array in arrays.items():
        for name in names.split():
            np.save(name, array)
    for name in ["network", "known", "unseen", "layers/all", "build/demo/layers"]:
        np.savez(name, **LAYERS)
    np.savez("activations.npz", **LAYERS, y=Y)
    np.savez("net.npz", **LAYERS, image=np.arange(len(Y)))
    savemat("brain.mat", {"rates": X.T, "kind": Y})


def write_tables():
    table = pd.DataFrame(X).add_prefix("unit")
    names = np.array(["cat", "dog", "owl"])[Y]
    for name in ["train", "test", "old", "new"]:
        table.assign(**{"class": names}).to_csv(f"{name}.csv", index=False)
    table.assign(id=table.index, diagnosis=names).to_csv("cells.csv", index=False)
    table.assign(image=table.index, **{"class": names}).to_csv("trials.csv", index=False)


def write_studies():
    np.save("voxels.npy", X[:, 20:40])
    np.save("eeg.npy", X.reshape(-1, 8, 8))
    for name in ["words", "trained", "untrained"]:
        np.savez(name, **LAYERS)
    sentences = np.arange(len(Y)) // 5
    words = {"pos": Y, "relation": Y % 2, "entity": Y == 0, "depth": X[:, 0], "sentence": sentences}
    pd.DataFrame(words).to_csv("words.csv.gz", index=False)
    for kind in ["model", "brain"]:
        rdms = [(squareform(pdist(X[:12, k : k + 9])), f"{kind} {k}") for k in range(8)]
        savemat(f"92_{kind}RDMs.mat", {"RDMs": np.array(rdms, [("RDM", "O"), ("name", "O")])})
    cells = pd.DataFrame({"cell_type": Y, "phase": Y % 2, "donor": sentences}).rename(index=str)
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(X, cells, obsm={"X_pca": LOGITS}).write_h5ad("cells.h5ad")


def write_molecules():
    molecules = some_molecules(RNG, 40)
    write_xyz("set.xyz", molecules)
    numbers, positions = molecules[0]
    atoms = "".join(
        f"{x:10.4f}{y:10.4f}{z:10.4f} {SYMBOLS[number]:3} 0  0\n"
        for number, (x, y, z) in zip(numbers, positions, strict=True)
    )
    counts = f"{len(numbers):3}  0  0  0  0  0  0  0  0  0999 V2000"
    Path("new.sdf").write_text(f"new\n\n\n{counts}\n{atoms}M  END\n$$$$\n")
    network = ["--model", "network", "--hidden", 8, "--steps", 20, "--out", "network.model"]
    run("molecules", "train", "set.xyz", "--target", "energy", *network)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("files"))
        Path("build/demo").mkdir(parents=True)
        Path("build/layerwise").symlink_to(PROGRAM)
        Path("layers").mkdir()
        write_arrays()
        write_tables()
        write_studies()
        write_molecules()
        return Path.cwd()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.check_output(["cmake", "--install", BUILD, "--prefix", folder])
    return folder


@pytest.fixture(autouse=True)
def _installed_and_quick(files, prefix, monkeypatch):
    shutil.copytree(files, ".", symlinks=True, dirs_exist_ok=True)
    [description] = prefix.glob("**/layerwise.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(description.parent))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(description.parent.parent))

    # Python's share of `--steps 20`: annealing would take half a minute.
    anneal = lw.DBM.score_samples
    monkeypatch.setattr(lw.DBM, "score_samples", lambda self, X: anneal(self, X, steps=20))


@pytest.mark.filterwarnings("ignore:.*lack their hydrogen")
@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page):
    variables = dict(VARIABLES)
    for language, code in blocks(page):
        if "import ase" in code:
            pytest.importorskip("ase")
        if language != "python" or not needs_torch(page):
            run_block(page, language, code, variables)
