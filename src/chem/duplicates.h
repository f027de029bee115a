/* Molecules that a set holds more than once. */
#ifndef LW_CHEM_DUPLICATES_H
#define LW_CHEM_DUPLICATES_H

#include "chem/molecules.h"

/* Links molecules of one geometry in the forest `parents` (data/partition.h). Takes O(n log n)
 * comparisons, and fails only for lack of memory. */
lw_status lw_link_duplicates(const lw_molecules *set, int64_t *parents, lw_error *err);

#endif
