#include "chem/bonds.h"

#include <math.h>
#include <stdlib.h>

/* In ångström beyond the covalent radii. */
#define FIRM 0.2
#define BROKEN 0.7

/* The hash tells apart what differs within this many bonds of an atom. */
enum { HASH_REACH = 16 };

const lw_atom *lw_closest_atom(lw_molecule molecule, const lw_atom *atom) {
    const lw_atom *closest = NULL;
    double least = INFINITY;
    for (const lw_atom *other = molecule.atoms; other < molecule.atoms + molecule.count; other++) {
        double ratio = lw_bond_ratio(atom, other);
        if (other == atom || ratio >= least) continue;
        least = ratio;
        closest = other;
    }
    return closest;
}

int lw_bonded_atoms(lw_molecule molecule, const lw_atom *atom, const lw_atom **bonded, int room) {
    int count = 0;
    for (int i = 0; i < molecule.count && count < room; i++)
        if (lw_are_bonded(atom, &molecule.atoms[i])) bonded[count++] = &molecule.atoms[i];
    return count;
}

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Weisfeiler and Leman's refinement: each atom's label absorbs the sum of its neighbours'. */
bool lw_bond_graph_hash(lw_molecule molecule, uint64_t *hash) {
    uint64_t labels[LW_MOST_ATOMS], sums[LW_MOST_ATOMS];
    int(*bonds)[2] = lw_allocate((int64_t)molecule.count * molecule.count / 2, sizeof *bonds);
    if (!bonds) return false;
    int count = 0;
    for (int i = 0; i < molecule.count; i++) {
        labels[i] = mix(molecule.atoms[i].element);
        for (int j = 0; j < i; j++) {
            if (!lw_are_bonded(&molecule.atoms[i], &molecule.atoms[j])) continue;
            bonds[count][0] = i;
            bonds[count++][1] = j;
        }
    }
    for (int round = 0; round < HASH_REACH; round++) {
        for (int i = 0; i < molecule.count; i++) sums[i] = mix(labels[i]);
        for (int k = 0; k < 2 * count; k++)
            sums[bonds[k / 2][k % 2]] += labels[bonds[k / 2][1 - k % 2]];
        for (int i = 0; i < molecule.count; i++) labels[i] = mix(sums[i]);
    }
    free(bonds);
    *hash = 0;
    for (int i = 0; i < molecule.count; i++) *hash += labels[i];
    return true;
}

bool lw_bonds_agree(lw_molecule a, lw_molecule b) {
    for (int i = 0; i < a.count; i++) {
        for (int j = 0; j < i; j++) {
            double single = lw_single_bond(&a.atoms[i], &a.atoms[j]);
            double first = lw_atom_distance(&a.atoms[i], &a.atoms[j]) - single;
            double second = lw_atom_distance(&b.atoms[i], &b.atoms[j]) - single;
            if (fmin(first, second) < FIRM && fmax(first, second) > BROKEN) return false;
        }
    }
    return true;
}
