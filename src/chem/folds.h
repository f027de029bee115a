/* Sorting molecules into the folds of a cross-validation. */
#ifndef LW_CHEM_FOLDS_H
#define LW_CHEM_FOLDS_H

#include "chem/io/columns.h"

/* `given` is a key, or a number of folds that each span the range of the first target. `groups`
 * (perhaps with no classes) stay whole. Warns of whatever leaks from one fold into another. The
 * folds go into the pool of `data`. Fails on an unknown key, or too few molecules or groups. */
lw_status lw_make_folds(lw_chem_data *data, const char *given, lw_classes groups, uint64_t seed,
                        lw_classes *folds, lw_error *err);

#endif
