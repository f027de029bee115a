#include "analysis/rows/stretches.h"

#include <math.h>

#include "data/moments.h"

enum { STRETCHES = 10 };

/* The column whose steps from row to row are smallest against its spread. */
static int64_t smoothest_column(const lw_labels *labels, lw_items rows) {
    int64_t best = 0;
    double least = INFINITY;
    for (int64_t j = 0; j < labels->columns; j++) {
        lw_moments values = {0};
        double steps = 0, before = lw_labels_value(labels, rows.at[0], j);
        for (int64_t i = 0; i < rows.count; i++) {
            double value = lw_labels_value(labels, rows.at[i], j);
            lw_moments_add(&values, value);
            steps += pow(value - before, 2);
            before = value;
        }
        if (steps / values.squares < least) least = steps / values.squares, best = j;
    }
    return best;
}

/* Splits the kinds by one label after another. */
static lw_partition by_label_set(const lw_labels *labels, lw_items rows, lw_pool *pool) {
    int64_t n = rows.count, *ids = LW_NEW(pool, int64_t, n),
            *renamed = LW_NEW(pool, int64_t, 2 * n);
    for (int64_t j = 0; !pool->failed && j < labels->columns; j++) {
        for (int64_t k = 0; k < 2 * n; k++) renamed[k] = -1;
        for (int64_t i = 0; i < n; i++) {
            int64_t *id = &renamed[2 * ids[i] + (lw_labels_value(labels, rows.at[i], j) > 0.5)];
            ids[i] = *id = *id < 0 ? i : *id;
        }
    }
    return lw_partition_by_id(ids, NULL, n, pool);
}

lw_series_labels lw_series_labels_of(const lw_labels *labels, lw_items rows, lw_pool *pool) {
    lw_series_labels series = {rows.count};
    if (labels->task != LW_REGRESS) {
        series.kinds = labels->classes ? lw_partition_rows(labels, rows.at, rows.count, pool)
                                       : by_label_set(labels, rows, pool);
        return series;
    }
    series.kinds = lw_partition_of(LW_NEW(pool, int64_t, rows.count), rows.count, 1, pool);
    series.targets = LW_NEW(pool, double, rows.count);
    for (int64_t i = 0, j = smoothest_column(labels, rows); series.targets && i < rows.count; i++)
        series.targets[i] = lw_labels_value(labels, rows.at[i], j);
    return series;
}

static bool changes_at(const lw_series_labels *series, int64_t i) {
    if (i <= 0 || i >= series->count) return false;
    return series->targets ? series->targets[i] != series->targets[i - 1]
                           : series->kinds.of[i] != series->kinds.of[i - 1];
}

static void cut_at_changes(const lw_series_labels *series, int64_t *ids) {
    int64_t n = series->count;
    for (int64_t k = 1; k < STRETCHES; k++) {
        int64_t even = k * n / STRETCHES, off = 0;
        while (off < n && !changes_at(series, even - off) && !changes_at(series, even + off)) off++;
        if (off < n) ids[changes_at(series, even - off) ? even - off : even + off] = 1;
    }
    for (int64_t i = 1; i < n; i++) ids[i] += ids[i - 1];
}

/* Whether most rows are of a kind that has nine tenths of its rows in one stretch. */
static bool holds_out_kinds(const lw_partition *kinds, const int64_t *ids) {
    int64_t covered = 0;
    for (int64_t kind = 0; kind < kinds->count; kind++) {
        int64_t counts[STRETCHES] = {0}, size = lw_group_size(kinds, kind), most = 0;
        for (int64_t k = 0; k < size; k++) counts[ids[lw_group_members(kinds, kind)[k]]]++;
        for (int k = 0; k < STRETCHES; k++) most = LW_MAX(most, counts[k]);
        if (size > 1 && 10 * most >= 9 * size) covered += size;
    }
    return 2 * covered > kinds->starts[kinds->count];
}

lw_partition lw_stretches(const lw_series_labels *series, bool *sorted, lw_pool *pool) {
    const lw_partition *kinds = &series->kinds;
    int64_t *ids = LW_NEW(pool, int64_t, series->count);
    if (pool->failed) return (lw_partition){0};
    cut_at_changes(series, ids);
    *sorted = holds_out_kinds(kinds, ids);
    for (int64_t kind = 0; *sorted && kind < kinds->count; kind++)
        for (int64_t k = 0, size = lw_group_size(kinds, kind); k < size; k++)
            ids[lw_group_members(kinds, kind)[k]] = k * STRETCHES / size;
    return lw_partition_by_id(ids, NULL, series->count, pool);
}

lw_partition lw_runs(const lw_series_labels *series, const lw_partition *groups, lw_pool *pool) {
    const double *targets = series->targets;
    int64_t *ids = LW_NEW(pool, int64_t, series->count);
    for (int64_t group = 0; !pool->failed && group < groups->count; group++) {
        const int64_t *members = lw_group_members(groups, group);
        int64_t size = lw_group_size(groups, group);
        double mean = 0;
        for (int64_t k = 0; targets && k < size; k++) mean += targets[members[k]] / (double)size;
        ids[members[0]] = members[0];
        for (int64_t k = 1; k < size; k++) {
            int64_t now = members[k], before = members[k - 1];
            bool starts = targets ? targets[before] <= mean && targets[now] > mean
                                  : series->kinds.of[now] != series->kinds.of[before];
            ids[now] = starts ? now : ids[before];
        }
    }
    return lw_partition_by_id(ids, NULL, series->count, pool);
}
