/* Rows that belong together, such as the repeats of a stimulus or the trials of a subject. */
#ifndef LW_DATA_ROWS_AVERAGING_H
#define LW_DATA_ROWS_AVERAGING_H

#include "data/dataset.h"
#include "data/partition.h"

/* If no label varies within a group, replaces each group by its mean, which leaves `data` without
 * groups, and lists their first stored rows in `*origins`. Either way it notes what was done. With
 * `kernels`, the layers are kernel matrices. `pool` must outlive the use of `data`. */
lw_status lw_groups_settle(lw_dataset *data, bool kernels, lw_pool *pool, const int64_t **origins,
                           lw_error *err);

#endif
