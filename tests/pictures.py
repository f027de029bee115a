"""Real photographs, and a measure of how much a filter looks like an edge."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SKIMAGE = Path("/usr/lib/python3/dist-packages/skimage/data")
NAMES = ["astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "motorcycle_left"]


def photographs():
    """Eight colour pictures of 300 by 400, from Debian's python3-skimage."""
    if not SKIMAGE.is_dir():
        pytest.skip("python3-skimage is not installed")
    opened = [Image.open(SKIMAGE / f"{name}.png").convert("RGB") for name in NAMES]
    return np.stack([np.asarray(picture)[:300, :400] for picture in opened])


def edge_like(filters, side):
    """Whether each filter is oriented (its gradients share a direction) and localised (a quarter of
    its pixels hold most of its energy). Noise is not the first, and a grating not the second."""
    pictures = filters.reshape(-1, side, side).astype(float)
    down, across = np.gradient(pictures, axis=(1, 2))
    doubled = ((across + 1j * down) ** 2).sum(axis=(1, 2))
    coherence = np.abs(doubled) / (across**2 + down**2).sum(axis=(1, 2))
    energy = np.sort(filters.astype(float) ** 2, axis=1)
    concentration = energy[:, -side * side // 4 :].sum(axis=1) / energy.sum(axis=1)
    return (coherence > 0.4) & (concentration > 0.85)
