"""Copies the libraries that the binaries in FOLDER load into it, from a conda environment.

python tools/bundle.py PREFIX FOLDER LICENCE_FOLDER LIBRARY_OPENED_ON_DEMAND...

On Linux the copies get names of their own. The loader takes any library of the right name that the
process has already, and Python's older libssl, say, would not do.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

MACOS = sys.platform == "darwin"
FROM_THE_SYSTEM = {"libgcc_s.so.1"}  # a process must have one unwinder
COMPILED_IN = "lib/libopenblas.a"


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def own_name(name: str) -> str:
    """threadpoolctl knows OpenMP by the start of its name, so that stays."""
    return name if MACOS else name.replace(".so", "-layerwise.so", 1)


def needed_by(binary: Path) -> list[str]:
    if MACOS:
        return re.findall(r"@rpath/(\S+)", run("otool", "-L", binary))
    return run("patchelf", "--print-needed", binary).split()


def source_of(name: str, prefix: Path) -> Path:
    """conda points GNU OpenMP's name at LLVM's, which ends a process that has Intel's too."""
    return prefix / "lib" / ("libgomp.so" if name == "libgomp.so.1" else name)


def relink(binary: Path, names: list[str]) -> None:
    """One change a call: patchelf can damage a file when it makes several kinds at once."""
    if names:
        pairs = [word for name in names for word in ("--replace-needed", name, own_name(name))]
        run("patchelf", *pairs, binary)
    if "-layerwise.so" in binary.name:
        run("patchelf", "--set-soname", binary.name, binary)
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", binary)


def bundle(prefix: Path, folder: Path, on_demand: list[str]) -> set[Path]:
    """Returns the files that were copied."""
    waiting = list(folder.iterdir())
    copied: dict[str, Path] = {}

    def copy(name: str) -> None:
        if name not in copied:
            copied[name] = source_of(name, prefix).resolve()
            waiting.append(Path(shutil.copy(copied[name], folder / own_name(name))))

    for name in on_demand:
        copy(Path(name).name)
    while waiting:
        binary = waiting.pop()
        names = [name for name in needed_by(binary) if source_of(name, prefix).exists()]
        names = [name for name in names if name not in FROM_THE_SYSTEM]
        for name in names:
            copy(name)
        if not MACOS:
            relink(binary, names)
    return set(copied.values())


def add_licences(prefix: Path, files: set[Path], folder: Path) -> None:
    used = {COMPILED_IN, *(str(path.relative_to(prefix)) for path in files)}
    folder.mkdir(parents=True, exist_ok=True)
    versions = []
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        if used.isdisjoint(package["files"]):
            continue
        versions.append(f"{record.stem}: {package['license']}\n")
        unpacked = Path(package["extracted_package_dir"])
        texts = [unpacked / place / "licenses" for place in ("info", "share")]
        # liblbfgs has its notice only at the top of its header.
        for found in [place for place in texts if place.exists()] or [unpacked / "include"]:
            shutil.copytree(found, folder / package["name"], dirs_exist_ok=True)
    (folder / "VERSIONS").write_text("".join(versions), encoding="utf-8")


if __name__ == "__main__":
    environment, binaries, licences = (Path(word).resolve() for word in sys.argv[1:4])
    add_licences(environment, bundle(environment, binaries, sys.argv[4:]), licences)
