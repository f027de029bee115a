"""Stores the layers of a pretrained model for bench_pretrained.py. It needs PyTorch.

python bench/pretrained_layers.py MODEL ROWS FILE.npz
"""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np
from timing import ROOT

sys.path += [str(ROOT / "python"), str(ROOT / "examples" / "python")]
lw, pretrained = import_module("layerwise"), import_module("pretrained")

layers, labels = lw.capture(*pretrained.task(sys.argv[1], int(sys.argv[2])))
partial = Path(sys.argv[3]).with_suffix(".partial.npz")
np.savez(partial, **layers, labels=labels)
partial.replace(sys.argv[3])
