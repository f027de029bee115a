/* Molecules as vectors of one length. */
#ifndef LW_CHEM_DESCRIPTORS_DESCRIPTOR_H
#define LW_CHEM_DESCRIPTORS_DESCRIPTOR_H

#include "chem/descriptors/many_body.h"
#include "data/partition.h"

typedef enum { LW_SORTED_COULOMB, LW_RANDOM_COULOMB, LW_BAG_OF_BONDS, LW_MANY_BODY } lw_descriptor;

#define LW_DESCRIPTOR_WORDS "sorted-coulomb|random-coulomb|bag-of-bonds|many-body"

/* A descriptor, and the largest molecules that it has room for. */
typedef struct {
    lw_descriptor descriptor;
    double noise; /* of random Coulomb matrices; 0 for the others */
    uint64_t seed;
    const lw_many_body_shape *shape;
    int64_t atoms;
    int most[LW_ELEMENTS]; /* atoms of each element */
} lw_chem_layout;

const char *lw_descriptor_name(lw_descriptor descriptor);

static inline bool lw_is_coulomb(lw_descriptor descriptor) {
    return descriptor == LW_SORTED_COULOMB || descriptor == LW_RANDOM_COULOMB;
}

/* Makes room for the listed molecules. */
void lw_layout_widen(lw_chem_layout *layout, const lw_molecules *set, lw_items items);

/* Fails at the first molecule that the layout has no room for. */
lw_status lw_layout_check(const lw_chem_layout *layout, const lw_molecules *set, lw_error *err);

/* A Coulomb matrix counts its lower triangle; many-body is summed over the atoms of each element.
 */
int64_t lw_layout_features(const lw_chem_layout *layout);

/* Random matrices to learn from differ from molecule to molecule. Those to predict from are drawn
 * alike for all, so that a prediction does not depend on the molecule's place in its file. */
typedef enum { LW_TO_LEARN, LW_TO_PREDICT } lw_purpose;

/* Fills `copies` rows of `out` (float64), one after the other, for each listed molecule, which
 * the layout has room for. Only random matrices have several copies. Fails only for lack of memory.
 */
lw_status lw_describe(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                      int64_t copies, lw_purpose purpose, lw_matrix out, lw_error *err);

/* The same into a new matrix in `pool`. */
lw_status lw_describe_new(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                          int64_t copies, lw_purpose purpose, lw_pool *pool, lw_matrix *out,
                          lw_error *err);

/* A column of `out` for each element of the layout: how many atoms of it each molecule has. */
void lw_count_elements(const lw_chem_layout *layout, const lw_molecules *set, lw_items items,
                       lw_matrix out);
int64_t lw_layout_elements(const lw_chem_layout *layout);

#endif
