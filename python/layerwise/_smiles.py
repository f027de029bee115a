"""Geometries from SMILES, through RDKit."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterable
from typing import Any

from ._errors import DataError

_SMILES = re.compile(r"(\[[^]]+\]|Cl|Br|[BCNOPSFIbcnops0-9().=#$:/\\%*-])+")
_RELAXATION_STEPS = 2000


def are_smiles(items: list[Any]) -> bool:
    """Whether most of these strings are spelled as SMILES, and are not names of files."""
    spelled = (isinstance(item, str) and _SMILES.fullmatch(item.strip()) for item in items)
    return 2 * sum(map(bool, spelled)) > len(items) and not all(
        isinstance(item, (str, os.PathLike)) and os.path.exists(item) for item in items
    )


def _rdkit() -> Any:
    try:
        return importlib.import_module("rdkit.Chem.AllChem")
    except ImportError as error:
        raise ImportError("SMILES need RDKit: pip install 'layerwise[smiles]'") from error


def _embedded(chem: Any, smiles: Any, number: int, seed: int) -> Any:
    about = f"molecule {number}, {smiles!r},"
    parsed = chem.MolFromSmiles(smiles.strip()) if isinstance(smiles, str) else None
    if parsed is None or not parsed.GetNumAtoms():
        raise DataError(f"{about} is not a SMILES that RDKit can read")
    if len(chem.GetMolFrags(parsed)) > 1:
        raise DataError(f"{about} has several parts, and so no one geometry; keep the main part")
    # The embedding follows the order of the atoms, which the canonical spelling fixes.
    molecule = chem.AddHs(chem.MolFromSmiles(chem.MolToSmiles(parsed)))
    if all(
        chem.EmbedMolecule(molecule, randomSeed=seed + 1, useRandomCoords=anywhere) < 0
        for anywhere in (False, True)
    ):
        raise DataError(f"{about} has no geometry that RDKit can find; check its stereocentres")
    if chem.MMFFHasAllMoleculeParams(molecule):
        # MMFF marks aromatic rings by its own rules, so it gets a copy.
        relaxed = chem.Mol(molecule)
        chem.MMFFOptimizeMolecule(relaxed, maxIters=_RELAXATION_STEPS)
        molecule.RemoveAllConformers()
        molecule.AddConformer(relaxed.GetConformer())
    elif chem.UFFHasAllMoleculeParams(molecule):
        chem.UFFOptimizeMolecule(molecule, maxIters=_RELAXATION_STEPS)
    molecule.SetProp("_Name", smiles)
    return molecule


def from_smiles(smiles: str | Iterable[str], seed: int = 0) -> list[Any]:
    """RDKit molecules with their hydrogens and one conformer each, named by their SMILES.

    The conformer comes from ETKDG, and is relaxed with MMFF94, or else UFF. Every spelling of a
    molecule gives the same one; another `seed` gives another. A SMILES that is invalid, has several
    parts or cannot be embedded raises `DataError`.

    Args:
        smiles: One string, or several.
        seed: Seeds the embedding.
    """
    chem, listed = _rdkit(), [smiles] if isinstance(smiles, str) else smiles
    return [_embedded(chem, one, number, seed) for number, one in enumerate(listed, 1)]
