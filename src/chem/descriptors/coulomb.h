/* Coulomb matrices (Rupp et al. 2012), with distances in Bohr: sorted, random, and as bags. */
#ifndef LW_CHEM_DESCRIPTORS_COULOMB_H
#define LW_CHEM_DESCRIPTORS_COULOMB_H

#include "base/random.h"
#include "chem/molecules.h"

/* A matrix in an order that depends on the geometry alone: by descending row norm, and among equal
 * norms by the entries. */
typedef struct {
    int count;
    double *entries; /* count by count */
    double *norms;
} lw_coulomb;

/* The doubles of room that lw_coulomb_sorted needs. The matrix lies in the first half. */
static inline int64_t lw_coulomb_room(int64_t atoms) {
    return 2 * atoms * (atoms + 1);
}

lw_coulomb lw_coulomb_sorted(lw_molecule molecule, double *room);

/* Writes the lower triangle row by row, padded to `atoms`. If `noise` is positive, the rows are
 * first sorted by their norms plus Gaussian noise of that deviation (the thesis's algorithm 2). */
void lw_coulomb_triangle(lw_coulomb matrix, double noise, lw_random *random, int64_t atoms,
                         double *out);

/* Bag of bonds (Hansen et al. 2015): the entries of each element, then of each pair of elements, in
 * descending order and padded for `most` atoms of each. */
void lw_bag_of_bonds(lw_molecule molecule, const int most[LW_ELEMENTS], double *out);

#endif
