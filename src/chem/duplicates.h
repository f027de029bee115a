/* Molecules that a set holds more than once. */
#ifndef LW_CHEM_DUPLICATES_H
#define LW_CHEM_DUPLICATES_H

#include "chem/molecules.h"

typedef struct {
    int64_t count;      /* of molecules that repeat one in another fold */
    int64_t example[2]; /* such a pair, in the set's order */
} lw_duplicates;

/* `folds` has each molecule's. Takes O(n log n) comparisons, and fails only for lack of memory. */
lw_status lw_duplicates_across(const lw_molecules *set, const int64_t *folds, lw_duplicates *found,
                               lw_error *err);

#endif
