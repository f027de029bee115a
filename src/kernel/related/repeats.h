/* Finding the rows that repeat one another, exactly or nearly, as the trials of a stimulus do. */
#ifndef LW_KERNEL_RELATED_REPEATS_H
#define LW_KERNEL_RELATED_REPEATS_H

#include "kernel/related/pairs.h"

/* Among more rows than this, only exact repeats are found. */
enum { LW_NEAR_REPEATS_LIMIT = 8000 };

/* Partitions the positions of the rows, in `pool`, into sets that coincide in every layer.
 *
 * Rows also coincide where a layer codes a category, such as the class itself. So sets count only
 * if there are 16 or more, and if they are not the classes; otherwise every row stays alone, and
 * `*categorical` tells whether exact duplicates were passed over so. `classes` has an entry for
 * each position, or is NULL. */
lw_status lw_repeats_find(const lw_layer_rows *of, const int64_t *classes, lw_pool *pool,
                          lw_partition *repeats, bool *categorical, lw_error *err);

#endif
