/* The environment of each atom as smooth histograms: of the distances to its neighbours, and of
 * the triangles that it makes with two of them. The family is that of FCHL and SOAP.
 *
 * A neighbour at r has the weight w(r, c) = cos²(πr / 2c) / r^1.5 below the cutoff c, times 0.8 for
 * hydrogen. Bins are Gaussians, evenly spaced in log r. A neighbour adds w(r, 7 Å) to 20 bins of r
 * from 0.8 to 7 Å, of deviation 0.7 bins. Two at r and s, at the angle θ, add w(r, 6.5 Å) w(s, 6.5
 * Å) times ½, cos θ and cos 2θ to 8 bins of (r + s) / 2 from 1 to 5 Å, of deviation 1. These
 * constants were chosen on QM7b: for its three properties, a dipole from MMFF94's charges, and an
 * extended Hückel gap.
 *
 * A vector has a two-body part for each element and a three-body part for each pair. It is laid out
 * over a list of species, so a molecule need only carry the parts of its own elements. */
#ifndef LW_CHEM_DESCRIPTORS_MANY_BODY_H
#define LW_CHEM_DESCRIPTORS_MANY_BODY_H

#include "chem/molecules.h"

enum { LW_TWO_BODY = 20, LW_THREE_BODY = 24 };

/* The cutoffs, bins and weights: those of new models, and those of models stored in format 1. */
typedef struct lw_many_body_shape lw_many_body_shape;
extern const lw_many_body_shape lw_many_body_current, lw_many_body_format_1;

typedef struct {
    int count;
    uint8_t elements[LW_ELEMENTS]; /* ascending */
    int8_t places[LW_ELEMENTS];    /* of each element in that list, or -1 */
} lw_species;

/* Of the elements whose count is not 0. */
lw_species lw_species_of(const int counts[LW_ELEMENTS]);

/* The length of a vector over this many elements. */
static inline int64_t lw_many_body_length(int64_t elements) {
    return elements * LW_TWO_BODY + elements * (elements + 1) / 2 * LW_THREE_BODY;
}

/* Where the part of the element at `place` starts, and that of a pair with `low` <= `high`. */
static inline int64_t lw_two_body_start(int place) {
    return lw_many_body_length(place);
}

static inline int64_t lw_three_body_start(int high, int low) {
    return lw_many_body_length(high) + LW_TWO_BODY + (int64_t)low * LW_THREE_BODY;
}

/* Adds the vector of one atom to `out`. The species are at least the molecule's elements. */
void lw_many_body_add(const lw_many_body_shape *shape, lw_molecule molecule, int centre,
                      const lw_species *species, double *out);

#endif
