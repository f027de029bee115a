/* Lists of rows, and rows that belong together, such as the repeats of a stimulus, the trials of a
 * subject or the rows of a fold. Whatever takes a pool allocates there, and fails only through it.
 */
#ifndef LW_DATA_PARTITION_H
#define LW_DATA_PARTITION_H

#include "data/labels.h"

/* Some rows of a matrix, or some molecules of a set, by number. The numbers are borrowed. */
typedef struct {
    const int64_t *at;
    int64_t count;
} lw_items;

/* Up to `count` items from the one at `first` on. */
static inline lw_items lw_items_part(lw_items items, int64_t first, int64_t count) {
    return (lw_items){items.at + first, LW_MIN(count, items.count - first)};
}

/* 0, 1, ..., to be changed at will. */
int64_t *lw_identity(lw_pool *pool, int64_t count);

/* first, first + 1, ... */
lw_items lw_items_range(lw_pool *pool, int64_t first, int64_t count);

/* Copy the listed rows of `from` to the top of `to`, and the top of `from` to the listed rows. */
void lw_items_gather(lw_matrix from, lw_items items, lw_matrix to);
void lw_items_scatter(lw_matrix from, lw_items items, lw_matrix to);

/* The positions in a list of rows, group by group, ascending within each. */
typedef struct {
    int64_t count, largest;
    int64_t *starts, *members; /* `starts` has one more entry than there are groups */
    int64_t *of;               /* the group of each position */
} lw_partition;

/* From the group of each of `positions`, a number below `count`. Keeps `of`, which is not read if
 * the pool has failed. */
lw_partition lw_partition_of(int64_t *of, int64_t positions, int64_t count, lw_pool *pool);

/* Position i goes with those that share ids[rows[i]]. Groups are in the order of their first
 * positions. `rows` may be NULL for 0 ... count - 1, and `ids` for a group to each position. Memory
 * grows with the largest id; none may be negative. */
lw_partition lw_partition_by_id(const int64_t *ids, const int64_t *rows, int64_t count,
                                lw_pool *pool);

/* The same by the classes of `groups`, which may have no rows. */
static inline lw_partition lw_partition_rows(const lw_labels *groups, const int64_t *rows,
                                             int64_t count, lw_pool *pool) {
    return lw_partition_by_id(groups->rows ? groups->classes : NULL, rows, count, pool);
}

/* Of two partitions of the same positions: the groups that lie within a group of each, and the
 * least groups that cut none of either. Neither is read if the pool has failed. */
lw_partition lw_partition_meet(const lw_partition *a, const lw_partition *b, lw_pool *pool);
lw_partition lw_partition_join(const lw_partition *a, const lw_partition *b, lw_pool *pool);

/* Union-find, for groups that are given as links. `parents` starts as 0, 1, ...; it may be NULL
 * for the partition, if the pool has failed. */
void lw_forest_link(int64_t *parents, int64_t first, int64_t second);
lw_partition lw_forest_partition(int64_t *parents, int64_t count, lw_pool *pool);

static inline int64_t lw_group_size(const lw_partition *groups, int64_t group) {
    return groups->starts[group + 1] - groups->starts[group];
}

static inline const int64_t *lw_group_members(const lw_partition *groups, int64_t group) {
    return groups->members + groups->starts[group];
}

#endif
