/* Covalent bonds, as far as distances show them. */
#ifndef LW_CHEM_BONDS_H
#define LW_CHEM_BONDS_H

#include "chem/molecules.h"

/* In ångström: by how much a bond may be longer than the two covalent radii. */
#define LW_BOND_TOLERANCE 0.4

static inline double lw_single_bond(const lw_atom *a, const lw_atom *b) {
    return lw_element_radius(a->element) + lw_element_radius(b->element);
}

/* The distance over the length of a single bond: near 1 for one, 0.8 for a triple bond. */
static inline double lw_bond_ratio(const lw_atom *a, const lw_atom *b) {
    return lw_atom_distance(a, b) / lw_single_bond(a, b);
}

static inline bool lw_are_bonded(const lw_atom *a, const lw_atom *b) {
    return a != b && lw_atom_distance(a, b) < lw_single_bond(a, b) + LW_BOND_TOLERANCE;
}

/* The other atom with the least such ratio to `atom`; NULL if that is alone. */
const lw_atom *lw_closest_atom(lw_molecule molecule, const lw_atom *atom);

/* Lists the first `room` atoms that are bonded to `atom`, and returns how many it listed. */
int lw_bonded_atoms(lw_molecule molecule, const lw_atom *atom, const lw_atom **bonded, int room);

/* A hash of which atoms are bonded, whatever their order: conformers and stereoisomers share it.
 * False if memory runs out. */
bool lw_bond_graph_hash(lw_molecule molecule, uint64_t *hash);

/* Of two molecules with the same elements in the same order: whether no bond that is firm in one is
 * clearly broken in the other, as in two frames of a trajectory. */
bool lw_bonds_agree(lw_molecule a, lw_molecule b);

#endif
