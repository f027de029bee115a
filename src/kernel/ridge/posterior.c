#include "kernel/ridge/posterior.h"

#include <math.h>

#include "base/error.h"

enum { ASKED_AT_ONCE = 512 };

void lw_posterior_variance(lw_triangle factor, lw_matrix across, lw_matrix scratch,
                           double *variance) {
    scratch.columns = across.rows;
    lw_matrix_transpose(scratch, across);
    lw_triangle_forward(factor, scratch);
    for (int64_t i = 0; i < scratch.rows; i++) {
        const double *row = lw_matrix_row(scratch, i);
        for (int64_t j = 0; j < scratch.columns; j++) variance[j] -= row[j] * row[j];
    }
    for (int64_t j = 0; j < scratch.columns; j++) variance[j] = fmax(variance[j], 0);
}

/* The maximum-likelihood amplitude of the kernel: y' (K + lambda I)^-1 y / n, which is |L'
 * weights|^2 / n. */
static double amplitude_of(lw_triangle factor, lw_matrix weights, int64_t target, double *sums) {
    double squares = 0;
    for (int64_t i = 0; i < factor.size; i++) {
        const double *row = lw_triangle_row(factor, i), weight = lw_matrix_get(weights, i, target);
        sums[i] = 0;
        for (int64_t j = 0; j <= i; j++) sums[j] += weight * row[j];
    }
    for (int64_t j = 0; j < factor.size; j++) squares += sums[j] * sums[j];
    return squares / (double)factor.size;
}

/* For the listed targets, which share a lambda. */
static lw_status fill_bars(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                           lw_items asked, lw_items targets, lw_job *job, lw_matrix out,
                           lw_error *err) {
    double lambda = lw_ridge_lambda(ridge, targets.at[0]);
    LW_LOCAL_POOL(pool);
    int64_t step = LW_MIN(asked.count, ASKED_AT_ONCE);
    lw_matrix across = lw_matrix_raw(&pool, LW_FLOAT64, step, known.count);
    lw_matrix scratch = lw_matrix_raw(&pool, LW_FLOAT64, known.count, step);
    double *variance = LW_NEW(&pool, double, asked.count),
           *sums = LW_NEW(&pool, double, known.count);
    if (pool.failed) return lw_fail_memory(err);
    lw_triangle factor;
    LW_TRY(lw_ridge_factor(kernel, known, ridge->width, lambda, job, &pool, &factor, err));
    if (job) lw_job_stage(job, "error bars", asked.count);
    for (int64_t first = 0; first < asked.count; first += step) {
        lw_items some = lw_items_part(asked, first, step);
        across.rows = some.count;
        /* Distances are measured from the mean of a kernel's second operand. So that one far row
         * cannot spoil the others' variances, asked rows never stand there together. */
        for (int64_t i = 0; i < some.count; i++)
            LW_TRY(kernel->fill(kernel, ridge->width, lw_items_part(some, i, 1), (lw_items){0},
                                lw_matrix_over(variance + first + i, LW_FLOAT64, 1, 1), err));
        LW_TRY(kernel->fill(kernel, ridge->width, some, known, across, err));
        lw_posterior_variance(factor, across, scratch, variance + first);
        if (!lw_job_advance(job, some.count)) return lw_fail_cancelled(err);
    }
    for (const int64_t *k = targets.at; k < targets.at + targets.count; k++) {
        lw_calibration calibration =
            ridge->calibrations ? ridge->calibrations[*k]
                                : (lw_calibration){amplitude_of(factor, ridge->weights, *k, sums)};
        for (int64_t i = 0; i < asked.count; i++)
            lw_matrix_set(out, i, *k,
                          sqrt(lw_calibrated_variance(calibration, variance[i] + lambda)));
    }
    return LW_OK;
}

lw_status lw_ridge_error_bars(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                              lw_items asked, lw_job *job, lw_matrix out, lw_error *err) {
    LW_TRY(lw_memory_check(lw_triangle_memory(known.count), "giving error bars",
                           "predict without them, or train on fewer samples", err));
    LW_LOCAL_POOL(pool);
    int64_t *same = LW_NEW(&pool, int64_t, out.columns);
    if (!same) return lw_fail_memory(err);
    for (int64_t k = 0; k < out.columns; k++) {
        lw_items targets = {same, lw_ridge_same_lambda(ridge, out.columns, k, same)};
        if (targets.count) LW_TRY(fill_bars(kernel, ridge, known, asked, targets, job, out, err));
    }
    return LW_OK;
}
