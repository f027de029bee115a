#include "kernel/ridge/sample.h"

#include <math.h>

#include "base/random.h"
#include "base/sort.h"
#include "data/statistics.h"

lw_ridge_sample lw_ridge_draw(const lw_ridge_request *request, int64_t most, lw_pool *pool) {
    int64_t copies = LW_MAX(request->copies, 1), all = request->items.count / copies;
    int64_t runs = LW_MIN(all, LW_MAX(most / copies, 2)), count = runs * copies;
    int64_t *drawn = LW_NEW(pool, int64_t, all), *positions = LW_NEW(pool, int64_t, count);
    int64_t *items = LW_NEW(pool, int64_t, count), *ids = LW_NEW(pool, int64_t, count);
    lw_matrix targets = lw_matrix_new(pool, LW_FLOAT64, count, request->targets.columns);
    double *factors = LW_NEW(pool, double, targets.columns);
    if (pool->failed) return (lw_ridge_sample){0};
    lw_random random = lw_random_stream(request->seed, "ridge sample", 0);
    lw_random_permutation(&random, drawn, all);
    lw_sort_integers(drawn, runs);
    bool grouped = false;
    for (int64_t i = 0; i < count; i++) {
        positions[i] = drawn[i / copies] * copies + i % copies;
        items[i] = request->items.at[positions[i]];
        ids[i] = request->groups ? request->groups[positions[i] - i % copies] : 0;
        grouped |= ids[i] != ids[0];
    }
    for (int64_t i = 0; !grouped && i < count; i++) ids[i] = i / copies;
    lw_ridge_sample sample = {{items, count}, {positions, count}, targets};
    sample.groups = lw_partition_by_id(ids, NULL, count, pool);
    lw_items_gather(request->targets, sample.positions, targets);
    lw_statistics statistics = lw_statistics_of(targets, pool);
    if (pool->failed) return (lw_ridge_sample){0};
    lw_statistics_factors(&statistics, 0, factors);
    lw_scale_columns(targets, targets, statistics.means, factors, INFINITY);
    sample.deviations = statistics.deviations;
    return sample;
}

void lw_ridge_add_losses(const lw_ridge_request *request, lw_matrix residuals, double *losses) {
    for (int64_t i = 0; i < residuals.rows; i++) {
        const double *row = lw_matrix_row(residuals, i);
        for (int64_t k = 0; k < residuals.columns; k++)
            losses[request->one_lambda ? 0 : k] +=
                request->squared_error ? row[k] * row[k] : fabs(row[k]);
    }
    for (int64_t k = 1; request->one_lambda && k < residuals.columns; k++) losses[k] = losses[0];
}

lw_matrix lw_ridge_centre(lw_matrix values, lw_pool *pool) {
    double *means = lw_statistics_of(values, pool).means;
    if (!pool->failed) lw_scale_columns(values, values, means, NULL, INFINITY);
    return lw_matrix_over(means, LW_FLOAT64, 1, values.columns);
}
