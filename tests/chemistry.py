"""Made-up molecules with a known energy, and a plain Coulomb matrix."""

from pathlib import Path

import numpy as np
from program import run_json
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

BOHR = 0.52917721092
SYMBOLS = {1: "H", 6: "C", 7: "N", 8: "O", 9: "F", 16: "S"}

WATER = np.array([1, 8, 1]), np.array([[0.757, 0.586, 0], [0, 0, 0], [-0.757, 0.586, 0]])
ETHYLENE = (
    np.array([6, 6, 1, 1, 1, 1]),
    np.array(
        [[0.667, 0, 0], [-0.667, 0, 0]] + [[x, y, 0] for x in (1.24, -1.24) for y in (0.92, -0.92)]
    ),
)


def grow(rng, size, elements=(1, 6, 8)):
    """Each atom is bonded to an earlier one, and keeps its distance from the others.

    Where there are carbons, one has a hydrogen, or the molecule would be refused.
    """
    positions = np.zeros((1, 3))
    while len(positions) < size:
        step = rng.normal(size=3)
        new = rng.choice(positions) + step / np.linalg.norm(step) * rng.uniform(1.1, 1.4)
        if np.linalg.norm(positions - new, axis=1).min() > 1.05:
            positions = np.vstack([positions, new])
    numbers = rng.choice(elements, size)
    to_hydrogen = squareform(pdist(positions))[numbers == 6][:, numbers == 1]
    if 6 in numbers and not np.any(to_hydrogen < 1.4):
        return grow(rng, size, elements)
    return numbers, positions


def some_molecules(rng, count):
    return [grow(rng, rng.integers(3, 6)) for _ in range(count)]


def chain(backbone, twist=0.0):
    """A saturated zigzag of C, N and O, such as "CCO". `twist` turns the hydrogens at its ends."""
    numbers = [{"C": 6, "N": 7, "O": 8}[symbol] for symbol in backbone]
    heavy = [np.array([1.22 * i, 0.85 * (i % 2), 0]) for i in range(-1, len(numbers) + 1)]
    hydrogens = []
    for i, number in enumerate(numbers):
        before, centre, after = heavy[i : i + 3]
        outward = np.array([0, 1 if i % 2 else -1, 0])
        bonds = [0.58 * outward + [0, 0, side * 0.815] for side in (1, -1)]
        ends = [way for way, end in ((before, 0), (after, len(numbers) - 1)) if i == end]
        bonds = [(way - centre) / 1.487 for way in ends] + bonds
        if len(ends) == 1:
            axis = (after if i == 0 else before) - centre
            bonds = Rotation.from_rotvec(twist * axis / 1.487).apply(bonds)
        count = 10 - number - 2 + len(ends)
        hydrogens += [centre + (1.63 - 0.085 * number) * bond for bond in bonds[:count]]
    return np.array(numbers + [1] * len(hydrogens)), np.array(heavy[1:-1] + hydrogens)


def compounds(rng, count, longest=6):
    """The backbones of so many different chains."""
    found = set()
    while len(found) < count:
        backbone = "".join(rng.choice(list("CCNO"), rng.integers(2, longest + 1)))
        found.add(min(backbone, backbone[::-1]))
    return [str(backbone) for backbone in rng.permutation(sorted(found))]


def energy(molecule):
    numbers, positions = molecule
    return float(-10 * np.sqrt(numbers).sum() - 30 * np.exp(-(pdist(positions) ** 2) / 2).sum())


def moved(rng, molecule):
    """Turned, shifted and numbered anew."""
    numbers, positions = molecule
    order = rng.permutation(len(numbers))
    turned = Rotation.from_quat(rng.normal(size=4)).apply(positions)
    return numbers[order], turned[order] + rng.normal(size=3) * 5


def frame(molecule, comment=""):
    lines = [
        f"{SYMBOLS[number]} {x:.12f} {y:.12f} {z:.12f}\n"
        for number, (x, y, z) in zip(*molecule, strict=True)
    ]
    return f"{len(lines)}\n{comment}\n{''.join(lines)}"


def write_xyz(path, molecules, **properties):
    """With names m0, m1, ... and energies, unless other values are given."""
    columns = {"name": [f"m{i}" for i in range(len(molecules))]}
    columns |= {"energy": list(map(energy, molecules)), **properties}
    comments = [" ".join(f"{k}={v[i]}" for k, v in columns.items()) for i in range(len(molecules))]
    Path(path).write_text("".join(map(frame, molecules, comments)))
    return path


def coulomb(molecule):
    numbers, positions = molecule
    matrix = np.outer(numbers, numbers) / (
        squareform(pdist(positions / BOHR)) + np.eye(len(numbers))
    )
    np.fill_diagonal(matrix, 0.5 * numbers**2.4)
    order = np.argsort(-np.linalg.norm(matrix, axis=1))
    return matrix[order][:, order]


def featurize(path, *words, descriptor="sorted-coulomb"):
    """The command's result, and the arrays that it wrote."""
    words = [*words, "--descriptor", descriptor, "--out", "features.npz"]
    return run_json("molecules", "featurize", path, *words), dict(np.load("features.npz"))


def features(path, *words, **how):
    return next(iter(featurize(path, *words, **how)[1].values()))
