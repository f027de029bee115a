/* The Parzen window (Montavon 2013, section C.1): the mean and variance of the labels, weighted by
 * the kernel. */
#include <math.h>
#include <omp.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "reliability/fit.h"
#include "simd/real/pairs.h"

enum { MOST_RATES = 64, GROUP = 16 };

typedef struct {
    lw_local_fit *fit;
    lw_matrix powers;  /* for each training row: 1, its labels, their squares */
    lw_matrix weights; /* of GROUP queries for each thread */
    lw_matrix sums;    /* weights times powers */

    int count;
    double rates[MOST_RATES];
    lw_queries tried[MOST_RATES]; /* for each rate, where its estimates go */
} parzen_window;

static void divide(const double *sums, int64_t columns, double *mean, double *variance) {
    for (int64_t j = 0; j < columns; j++) {
        mean[j] = sums[1 + j] / sums[0];
        variance[j] = fmax(sums[1 + columns + j] / sums[0] - mean[j] * mean[j], 0);
    }
}

static void estimate_group(const parzen_window *parzen, int64_t first, lw_matrix distances) {
    const lw_pair_loops *loops = lw_simd_pairs(LW_FLOAT64);
    int64_t rows = distances.rows, top = (int64_t)omp_get_thread_num() * GROUP;
    lw_matrix weights = lw_matrix_rows(parzen->weights, top, rows),
              sums = lw_matrix_rows(parzen->sums, top, rows);
    for (int r = 0; r < parzen->count; r++) {
        for (int64_t i = 0; i < rows; i++)
            loops->exponential(lw_matrix_row(distances, i), distances.columns, -parzen->rates[r],
                               lw_matrix_row(weights, i));
        lw_multiply(1, weights, LW_PLAIN, parzen->powers, LW_PLAIN, 0, sums);
        for (int64_t i = 0; i < rows; i++)
            divide(lw_matrix_row(sums, i), parzen->fit->y.columns,
                   lw_matrix_row(parzen->tried[r].mean, first + i),
                   lw_matrix_row(parzen->tried[r].variance, first + i));
    }
}

static void estimate_block(void *context, lw_queries *queries, int64_t first, lw_matrix distances) {
#pragma omp parallel for schedule(dynamic)
    for (int64_t top = 0; top < distances.rows; top += GROUP) {
        lw_matrix group = lw_matrix_rows(distances, top, LW_MIN(GROUP, distances.rows - top));
        /* Only ratios of weights count. With the nearest row at 1 they cannot all vanish. */
        for (int64_t i = 0; i < group.rows; i++) {
            double *row = lw_matrix_row(group, i), nearest = queries->nearest[first + top + i];
            for (int64_t j = 0; j < group.columns; j++) row[j] -= nearest;
        }
        estimate_group(context, first + top, group);
    }
}

/* The one rate that was given or chosen, or else a geometric series over the distances' range. */
static void list_rates(parzen_window *parzen) {
    const lw_local_fit *fit = parzen->fit;
    double lowest = 1 / fit->most, highest = 64 / fit->least;
    parzen->count = 1;
    parzen->rates[0] = fit->rate;
    if (!isnan(fit->rate)) return;
    parzen->count = (int)fmin(MOST_RATES, 2 + log2(highest / lowest));
    for (int r = 0; r < parzen->count; r++)
        parzen->rates[r] = lowest * pow(highest / lowest, r / (parzen->count - 1.0));
}

static lw_status choose_rate(parzen_window *parzen, lw_error *err) {
    lw_local_fit *fit = parzen->fit;
    list_rates(parzen);
    for (int r = 0; r < parzen->count; r++) {
        parzen->tried[r] = fit->validation;
        lw_queries_allocate(fit, &parzen->tried[r]);
    }
    if (fit->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_for_each_block(fit, &fit->validation, "validating", estimate_block, parzen, err));
    double least = INFINITY;
    for (int r = 0; r < parzen->count; r++) {
        double loss = lw_validation_loss(&parzen->tried[r], fit->y, fit->rule);
        if (r > 0 && !(loss < least)) continue;
        least = fmin(least, loss);
        fit->validation = parzen->tried[r];
        fit->rate = parzen->rates[r];
    }
    return LW_OK;
}

lw_status lw_parzen(lw_local_fit *fit, lw_error *err) {
    lw_matrix y = fit->y;
    lw_pool *pool = &fit->pool;
    int64_t rows = (int64_t)lw_threads() * GROUP;
    parzen_window parzen = {.fit = fit,
                            .powers = lw_matrix_new(pool, LW_FLOAT64, y.rows, 1 + 2 * y.columns),
                            .weights = lw_matrix_raw(pool, LW_FLOAT64, rows, y.rows),
                            .sums = lw_matrix_new(pool, LW_FLOAT64, rows, 1 + 2 * y.columns)};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < y.rows; i++) {
        double *powers = lw_matrix_row(parzen.powers, i);
        powers[0] = 1;
        for (int64_t j = 0; j < y.columns; j++) {
            powers[1 + j] = lw_matrix_get(y, i, j);
            powers[1 + y.columns + j] = powers[1 + j] * powers[1 + j];
        }
    }
    LW_TRY(choose_rate(&parzen, err));
    list_rates(&parzen);
    parzen.tried[0] = fit->test;
    return lw_for_each_block(fit, &fit->test, "estimating", estimate_block, &parzen, err);
}
