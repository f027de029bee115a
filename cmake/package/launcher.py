#!python
"""The `layerwise` that pip puts on the PATH. The program lies in the package, by its libraries."""

import os
import sys

os.environ.setdefault("LAYERWISE_PYTHON", sys.executable)
for place in sys.path:
    program = os.path.join(place, "layerwise", "lib", "layerwise")
    if os.path.exists(program):
        os.execv(program, sys.argv)
sys.exit(f"layerwise: {sys.executable} does not have the package; install it again")
