/* A data set with one row for each group: its mean. */
#ifndef LW_DATA_ROWS_AVERAGING_H
#define LW_DATA_ROWS_AVERAGING_H

#include "data/dataset.h"
#include "data/partition.h"

/* `groups` partitions all rows of `data`, and each gets the labels of its first. With `kernels`,
 * the layers are kernel matrices. A layer of means is computed whenever it is opened, so one is
 * held at a time. `pool` and the names of the labels must outlive `means`; free that also on
 * failure. */
lw_status lw_dataset_average(const lw_dataset *data, const lw_partition *groups, bool kernels,
                             lw_pool *pool, lw_dataset *means, lw_error *err);

#endif
