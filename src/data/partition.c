#include "data/partition.h"

lw_items lw_items_range(lw_pool *pool, int64_t first, int64_t count) {
    int64_t *at = lw_pool_raw(pool, count, sizeof *at);
    for (int64_t i = 0; at && i < count; i++) at[i] = first + i;
    return (lw_items){at, count};
}

void lw_items_gather(lw_matrix from, lw_items items, lw_matrix to) {
    for (int64_t i = 0; i < items.count; i++)
        lw_matrix_copy(lw_matrix_rows(to, i, 1), lw_matrix_rows(from, items.at[i], 1));
}

void lw_items_scatter(lw_matrix from, lw_items items, lw_matrix to) {
    for (int64_t i = 0; i < items.count; i++)
        lw_matrix_copy(lw_matrix_rows(to, items.at[i], 1), lw_matrix_rows(from, i, 1));
}

/* A counting sort. Each start is kept one place late, and moves into place as its group fills. */
lw_partition lw_partition_of(int64_t *of, int64_t positions, int64_t count, lw_pool *pool) {
    lw_partition parts = {.starts = LW_NEW(pool, int64_t, count + 2),
                          .members = LW_NEW(pool, int64_t, positions),
                          .of = of};
    if (pool->failed) return parts;
    for (int64_t i = 0; i < positions; i++) parts.starts[of[i] + 2]++;
    for (; parts.count < count; parts.count++) {
        parts.largest = LW_MAX(parts.largest, parts.starts[parts.count + 2]);
        parts.starts[parts.count + 2] += parts.starts[parts.count + 1];
    }
    for (int64_t i = 0; i < positions; i++) parts.members[parts.starts[of[i] + 1]++] = i;
    return parts;
}

lw_partition lw_partition_by_id(const int64_t *ids, const int64_t *rows, int64_t count,
                                lw_pool *pool) {
    int64_t *of = LW_NEW(pool, int64_t, count), largest = 0, groups = 0;
    if (pool->failed) return (lw_partition){0};
    for (int64_t i = 0; i < count; i++) {
        of[i] = ids ? ids[rows ? rows[i] : i] : i;
        largest = LW_MAX(largest, of[i]);
    }
    int64_t *numbers = LW_NEW(pool, int64_t, largest + 1); /* from 1; 0 until an id is met */
    for (int64_t i = 0; numbers && i < count; i++) {
        if (numbers[of[i]] == 0) numbers[of[i]] = ++groups;
        of[i] = numbers[of[i]] - 1;
    }
    return lw_partition_of(of, count, groups, pool);
}
