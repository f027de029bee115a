"""Installs the packages of tools/conda.txt in a folder, with py-rattler and without root.

python tools/conda_forge.py FOLDER PURPOSE...

LAYERWISE_CHANNEL names a mirror of conda-forge. Each download is checked against its SHA-256.
"""

from __future__ import annotations

import asyncio
import os
import sys
from pathlib import Path

import rattler


def packages(purposes: list[str]) -> list[str]:
    lines = Path(__file__).with_name("conda.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.rsplit(maxsplit=1) for line in lines if not line.startswith("#")]
    wanted = {*purposes, *(f"{purpose}-{sys.platform}" for purpose in purposes)}
    return [package for package, purpose in rows if purpose in wanted]


async def install(folder: Path, names: list[str]) -> None:
    channel = os.environ.get("LAYERWISE_CHANNEL", "conda-forge")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], names, virtual_packages=machine)
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve(), packages(sys.argv[2:])))
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
