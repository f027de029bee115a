/* Rows that belong together, such as the repeats of a stimulus or the trials of a subject. */
#ifndef LW_DATA_PARTITION_H
#define LW_DATA_PARTITION_H

#include "data/labels.h"

/* The positions in a list of rows, group by group. Groups are in the order of their first rows. */
typedef struct {
    int64_t count, largest;
    int64_t *starts, *members;
    int64_t *of; /* the group of each position */
} lw_partition;

/* `rows` may be NULL for all. Where `groups` has no rows, each position is a group of its own. On
 * failure the pool says so. */
lw_partition lw_partition_rows(const lw_labels *groups, const int64_t *rows, int64_t count,
                               lw_pool *pool);

static inline int64_t lw_group_size(const lw_partition *groups, int64_t group) {
    return groups->starts[group + 1] - groups->starts[group];
}

static inline const int64_t *lw_group_members(const lw_partition *groups, int64_t group) {
    return groups->members + groups->starts[group];
}

#endif
