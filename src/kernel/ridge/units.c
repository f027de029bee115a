#include "kernel/ridge/units.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "kernel/ridge/search.h"

enum { JUDGED_ROWS = 300 };

/* Deviations within this ratio of one another give much the same distances under any scaling. */
static const double ALIKE = 1.25;

/* By how much the logarithm of the error must fall for a later scaling to win. */
static const double CLEAR_GAIN = 0.01;

double lw_ridge_factors(const lw_statistics *statistics, lw_scaling_kind kind, double *factors) {
    double largest = 0, least = 0;
    if (kind == LW_CAPPED) least = lw_statistics_median_deviation(statistics, factors);
    for (int64_t j = 0; j < statistics->columns; j++)
        largest = fmax(largest, statistics->deviations[j]);
    double unit = kind == LW_UNSCALED && largest >= DBL_MIN ? ldexp(1, ilogb(largest)) : 1;
    for (int64_t j = 0; j < statistics->columns; j++) {
        double factor = 1 / (kind == LW_UNSCALED ? unit : fmax(statistics->deviations[j], least));
        factors[j] = isfinite(factor) ? factor : 1;
    }
    return unit;
}

static bool are_alike(const lw_statistics *statistics) {
    double least = INFINITY, most = 0;
    for (int64_t j = 0; j < statistics->columns; j++) {
        if (statistics->deviations[j] > 0) least = fmin(least, statistics->deviations[j]);
        most = fmax(most, statistics->deviations[j]);
    }
    return most <= ALIKE * least;
}

/* The logarithm of the product of the targets' held-out errors; infinite if there are none. */
static lw_status measure(lw_ridge_rows rows, const lw_ridge_request *request, double *cost,
                         lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t targets = request->targets.columns;
    double *losses = LW_NEW(&pool, double, targets);
    if (!losses) return lw_fail_memory(err);
    lw_ridge found;
    LW_TRY(lw_ridge_choose(&rows.kernel, request, NULL, &pool, &found, err));
    lw_ridge_add_losses(request, found.held_out.residuals, losses);
    *cost = found.calibrations ? 0 : INFINITY;
    for (int64_t k = 0; k < (request->one_lambda ? 1 : targets); k++)
        *cost += log(losses[k] + DBL_MIN);
    return LW_OK;
}

lw_status lw_ridge_choose_scaling(lw_matrix x, const lw_statistics *statistics, lw_metric metric,
                                  const lw_ridge_request *request, lw_job *job,
                                  lw_scaling_kind *best, lw_error *err) {
    static const lw_scaling_kind kinds[] = {LW_STANDARDIZED, LW_CAPPED, LW_UNSCALED};
    *best = LW_UNSCALED;
    if (are_alike(statistics)) return LW_OK;
    LW_LOCAL_POOL(pool);
    lw_ridge_sample sample = lw_ridge_draw(request, JUDGED_ROWS, &pool);
    lw_matrix scaled = lw_matrix_raw(&pool, LW_FLOAT64, sample.items.count, x.columns);
    double *factors = LW_NEW(&pool, double, x.columns), least = INFINITY;
    lw_ridge_request trial = *request;
    trial.items = lw_items_range(&pool, 0, sample.items.count);
    trial.targets = sample.targets;
    trial.groups = sample.groups.of;
    trial.width = NAN;
    if (pool.failed) return lw_fail_memory(err);
    lw_job_stage(job, "choosing the scaling", LW_COUNT(kinds));
    for (int i = 0; i < LW_COUNT(kinds); i++) {
        double cost;
        lw_ridge_factors(statistics, kinds[i], factors);
        lw_items_gather(x, sample.items, scaled);
        lw_scale_columns(scaled, scaled, statistics->means, factors, INFINITY);
        LW_TRY(measure(lw_ridge_over_rows(metric, scaled), &trial, &cost, err));
        if (!lw_job_advance(job, 1)) return lw_fail_cancelled(err);
        if (!(cost < least - CLEAR_GAIN)) continue;
        least = cost;
        *best = kinds[i];
    }
    return LW_OK;
}
