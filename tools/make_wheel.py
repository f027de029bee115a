"""Builds a wheel that carries every library it needs, and their licences, on Debian or Ubuntu.

python tools/make_wheel.py BUILD_FOLDER OUT_FOLDER
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What is compiled into the library, and so is not found by looking at what it loads.
COMPILED_IN = ["libopenblas-openmp-dev"]


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def owner(library: Path) -> str:
    """The Debian package of a shared library."""
    found = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}")
    return found.split(":")[0]


def bundled_packages(program: Path, bundle: Path) -> set[str]:
    """auditwheel names its copy of libz.so.1.2 libz-HASH.so.1.2."""
    copied = {re.sub(r"-[0-9a-f]{8}(?=\.so)", "", path.name) for path in bundle.iterdir()}
    loaded = {Path(path).resolve() for path in re.findall(r"=> (\S+) \(", run("ldd", program))}
    if unknown := copied - {path.name for path in loaded}:
        sys.exit(f"cannot tell the licence of {', '.join(sorted(unknown))}")
    return {owner(path) for path in loaded if path.name in copied}


def add_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir(parents=True)
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        (folder / f"{package}.txt").write_text(text, encoding="utf-8")
        for cited in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text):
            if Path(cited).exists():
                shutil.copy(cited, folder)
    listing = "${Package} ${Version}, from the source package ${source:Package}\n"
    versions = run("dpkg-query", "--show", "--showformat", listing, *sorted(packages))
    (folder / "VERSIONS").write_text(versions)


def main(build: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        plain, repaired, unpacked = (Path(scratch, name) for name in ("a", "b", "c"))
        run(
            "pip",
            "wheel",
            "-q",
            "--no-deps",
            f"--config-settings=build-dir={build}",
            "-w",
            plain,
            ROOT,
        )
        run("auditwheel", "repair", "-w", repaired, *plain.iterdir())
        run("wheel", "unpack", "-d", unpacked, *repaired.iterdir())
        [tree] = unpacked.iterdir()
        [about] = tree.glob("*.dist-info")
        packages = bundled_packages(build / "layerwise", tree / "layerwise.libs")
        add_licences({*packages, *COMPILED_IN}, about / "licenses" / "bundled")
        print(run("wheel", "pack", "-d", out, tree), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
