/* The rows of a table that a predictor must hold out together, in every fold that it makes. */
#ifndef LW_KERNEL_RELATED_GROUPS_H
#define LW_KERNEL_RELATED_GROUPS_H

#include "data/dataset.h"
#include "data/partition.h"

/* Partitions the rows of `data`, in `pool`: those that repeat one another in every layer, joined
 * with the groups of `given`. That may be NULL, or has a name for each row from before any was
 * dropped. Where joining would put most rows into one group, the given groups stay as they are.
 * Says in the layers' notes what it found. Fails on a missing value, or on a single given group. */
lw_status lw_related_rows(const lw_dataset *data, const lw_array *given, lw_pool *pool,
                          lw_partition *groups, lw_error *err);

#endif
