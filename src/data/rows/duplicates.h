/* Finding the rows that are equal in every layer. */
#ifndef LW_DATA_ROWS_DUPLICATES_H
#define LW_DATA_ROWS_DUPLICATES_H

#include "data/layers.h"
#include "data/partition.h"

/* Partitions the positions of `rows`, in `pool`, by the values to the last bit. A layer is read
 * only for the rows that those before it have not told apart. */
lw_status lw_duplicates_find(const lw_layers *layers, lw_items rows, lw_pool *pool,
                             lw_partition *duplicates, lw_error *err);

#endif
