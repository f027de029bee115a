"""The README's example on MAT and HDF5 files, with the copy that pip installed for this Python."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py  # brings an HDF5 of its own, beside which ours must work
import layerwise as lw
import numpy as np
import scipy.io


def command(*words):
    program = Path(sys.executable).with_name("layerwise")
    return subprocess.check_output([program, *words], text=True)


def main():
    labels = np.arange(300) % 3
    noise = np.random.default_rng(0).normal(size=(300, 20))
    layers = {"bad": noise, "good": noise + labels[:, None]}
    np.save("labels.npy", labels)
    scipy.io.savemat("layers.mat", layers, do_compression=True)
    with h5py.File("layers.h5", "w") as file:
        for name, values in layers.items():
            file.create_dataset(name, data=values, compression="gzip")

    for name in ("layers.mat", "layers.h5"):
        printed = command("analyze", name, "--labels", "labels.npy", "--json", "--report", "r.html")
        assert json.loads(printed)["best"] == "good"
        np.testing.assert_array_equal(lw.load(name)["good"], layers["good"])
        assert lw.analyze(lw.load(name), labels).best == "good"
        print(f"{name}: good")

    # The notices of all the libraries that a wheel carries travel with it.
    package = Path(lw.__file__).parent
    if any(package.glob("lib/*jansson*")):
        [versions] = package.parent.glob("layerwise-*/licenses/bundled/VERSIONS")
        for line in versions.read_text().splitlines():
            assert any(versions.with_name(line.split(":")[0].rsplit("-", 2)[0]).iterdir()), line


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
