#include "kernel/ridge/split.h"

#include <math.h>

#include "base/random.h"
#include "data/folds.h"
#include "data/statistics.h"

lw_ridge_split lw_ridge_split_sample(const lw_ridge_request *request, int64_t most, lw_pool *pool) {
    int64_t all = request->items.count, count = LW_MIN(all, most);
    int64_t *drawn = LW_NEW(pool, int64_t, all), *positions = LW_NEW(pool, int64_t, count);
    int64_t *items = LW_NEW(pool, int64_t, count);
    lw_matrix targets = lw_matrix_new(pool, LW_FLOAT64, count, request->targets.columns);
    lw_random random = lw_random_stream(request->seed, "ridge sample", 0);
    if (drawn) lw_random_permutation(&random, drawn, all);
    lw_partition groups = lw_partition_by_id(request->groups, drawn, count, pool);
    lw_partition folds =
        lw_folds_split(&groups, (lw_strata){0}, LW_RIDGE_FOLDS, request->seed, pool);
    if (pool->failed) return (lw_ridge_split){0};
    for (int64_t i = 0; i < count; i++) {
        positions[i] = drawn[folds.members[i]];
        items[i] = request->items.at[positions[i]];
    }
    lw_items_gather(request->targets, (lw_items){positions, count}, targets);
    lw_statistics statistics = lw_statistics_of(targets, pool);
    if (pool->failed) return (lw_ridge_split){0};
    lw_statistics_factors(&statistics, 0, statistics.deviations);
    lw_scale_columns(targets, targets, statistics.means, statistics.deviations, INFINITY);
    return (lw_ridge_split){{items, count}, positions, targets, folds.starts, folds.count};
}

double lw_ridge_loss(lw_matrix residuals, bool squared) {
    double loss = 0;
    for (int64_t i = 0; i < residuals.rows; i++) {
        const double *row = lw_matrix_row(residuals, i);
        for (int64_t k = 0; k < residuals.columns; k++)
            loss += squared ? row[k] * row[k] : fabs(row[k]);
    }
    return loss;
}

lw_matrix lw_ridge_centre(lw_matrix values, lw_pool *pool) {
    double *means = lw_statistics_of(values, pool).means;
    if (!pool->failed) lw_scale_columns(values, values, means, NULL, INFINITY);
    return lw_matrix_over(means, LW_FLOAT64, 1, values.columns);
}
