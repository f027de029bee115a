/* The one splitter of rows into folds, for cross-validations and for the searches inside them. */
#ifndef LW_DATA_FOLDS_H
#define LW_DATA_FOLDS_H

#include "data/partition.h"

/* What every fold should have a like share of. At most one is given; {0} splits at random. Both
 * have an entry for each position of the partition that is split. */
typedef struct {
    const int64_t *classes;
    lw_matrix targets; /* the first column counts, and is finite */
} lw_strata;

/* Splits the positions of `groups` into `count` folds, or into as many as there are groups if those
 * are fewer. The result's groups are the folds: `of` gives each position's, and `members` lists the
 * positions fold by fold.
 *
 * No group is cut and no fold is empty. Two folds differ in size by the largest group at most, and
 * where groups are single rows, by at most one row of each class. A group counts with the mean of
 * its classes or targets. The same seed gives the same folds. Fails only through the pool. */
lw_partition lw_folds_split(const lw_partition *groups, lw_strata strata, int64_t count,
                            uint64_t seed, lw_pool *pool);

#endif
