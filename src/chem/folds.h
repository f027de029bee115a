/* Sorting molecules into the folds of a cross-validation. */
#ifndef LW_CHEM_FOLDS_H
#define LW_CHEM_FOLDS_H

#include "chem/related.h"

/* `given` is a key, or a number of folds that each span the range of the first target and cut no
 * group. Warns of related molecules that the user's folds or groups part. The folds go into the
 * pool of `data`. Fails on an unknown key, or too few molecules or groups. */
lw_status lw_make_folds(lw_chem_data *data, const char *given, const lw_related_molecules *related,
                        uint64_t seed, lw_classes *folds, lw_error *err);

#endif
