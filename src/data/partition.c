#include "data/partition.h"

int64_t *lw_identity(lw_pool *pool, int64_t count) {
    int64_t *numbers = LW_NEW(pool, int64_t, count);
    for (int64_t i = 0; numbers && i < count; i++) numbers[i] = i;
    return numbers;
}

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

lw_partition lw_partition_meet(const lw_partition *a, const lw_partition *b, lw_pool *pool) {
    if (pool->failed) return (lw_partition){0};
    int64_t n = a->starts[a->count], *ids = LW_NEW(pool, int64_t, n);
    int64_t *firsts = LW_NEW(pool, int64_t, b->count); /* from 1: of each in a's group at hand */
    if (pool->failed) return (lw_partition){0};
    for (int64_t k = 0; k < n; k++) {
        int64_t i = a->members[k], *first = &firsts[b->of[i]];
        if (*first == 0 || a->of[*first - 1] != a->of[i]) *first = i + 1;
        ids[i] = *first - 1;
    }
    return lw_partition_by_id(ids, NULL, n, pool);
}

lw_partition lw_partition_join(const lw_partition *a, const lw_partition *b, lw_pool *pool) {
    if (pool->failed) return (lw_partition){0};
    int64_t n = a->starts[a->count], *parents = LW_NEW(pool, int64_t, n);
    for (int64_t i = 0; parents && i < n; i++) parents[i] = *lw_group_members(a, a->of[i]);
    for (int64_t i = 0; parents && i < n; i++)
        lw_forest_link(parents, i, *lw_group_members(b, b->of[i]));
    return lw_forest_partition(parents, n, pool);
}

static int64_t root_of(int64_t *parents, int64_t i) {
    for (; parents[i] != i; i = parents[i]) parents[i] = parents[parents[i]];
    return i;
}

void lw_forest_link(int64_t *parents, int64_t first, int64_t second) {
    int64_t a = root_of(parents, first), b = root_of(parents, second);
    parents[LW_MAX(a, b)] = LW_MIN(a, b);
}

lw_partition lw_forest_partition(int64_t *parents, int64_t count, lw_pool *pool) {
    if (pool->failed) return (lw_partition){0};
    for (int64_t i = 0; i < count; i++) parents[i] = root_of(parents, i);
    return lw_partition_by_id(parents, NULL, count, pool);
}
