#include "data/partition.h"

lw_partition lw_partition_rows(const lw_labels *groups, const int64_t *rows, int64_t count,
                               lw_pool *pool) {
    lw_partition parts = {.starts = LW_NEW(pool, int64_t, count + 2),
                          .members = LW_NEW(pool, int64_t, count),
                          .of = LW_NEW(pool, int64_t, count)};
    int64_t *numbers = LW_NEW(pool, int64_t, groups->columns); /* from 1; 0 until a group is met */
    if (pool->failed) return parts;
    for (int64_t i = 0; i < count; i++) {
        int64_t alone = 0;
        int64_t *number = groups->rows ? &numbers[groups->classes[rows ? rows[i] : i]] : &alone;
        if (*number == 0) *number = ++parts.count;
        parts.of[i] = *number - 1;
        parts.starts[*number + 1]++;
    }
    for (int64_t group = 0; group < parts.count; group++) {
        parts.largest = LW_MAX(parts.largest, parts.starts[group + 2]);
        parts.starts[group + 2] += parts.starts[group + 1];
    }
    for (int64_t i = 0; i < count; i++) parts.members[parts.starts[parts.of[i] + 1]++] = i;
    return parts;
}
