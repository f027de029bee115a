#include "kernel/ridge/posterior.h"

#include <math.h>

#include "base/error.h"

enum { ASKED_AT_ONCE = 512 };

/* Distances are measured from the mean of a kernel's second operand. So that one far row cannot
 * spoil the others' variances, asked rows never stand there together. */
static lw_status explain(const lw_posterior *posterior, lw_items asked, lw_matrix across,
                         lw_matrix cross, double *variance, lw_error *err) {
    lw_ridge_kernel *kernel = posterior->kernel;
    for (int64_t i = 0; i < asked.count; i++)
        LW_TRY(kernel->fill(kernel, posterior->width, lw_items_part(asked, i, 1), (lw_items){0},
                            lw_matrix_over(variance + i, LW_FLOAT64, 1, 1), err));
    LW_TRY(kernel->fill(kernel, posterior->width, asked, posterior->known, across, err));
    lw_matrix_transpose(cross, across);
    lw_triangle_forward(posterior->factor, cross);
    for (int64_t i = 0; i < cross.rows; i++) {
        const double *row = lw_matrix_row(cross, i);
        for (int64_t j = 0; j < asked.count; j++) variance[j] -= row[j] * row[j];
    }
    for (int64_t j = 0; j < asked.count; j++) variance[j] = fmax(variance[j], 0);
    return LW_OK;
}

lw_status lw_posterior_variance(const lw_posterior *posterior, lw_items asked, lw_job *job,
                                double *variance, lw_error *err) {
    lw_pool pool = {0};
    lw_matrix room = lw_matrix_raw(&pool, LW_FLOAT64, posterior->known.count,
                                   LW_MIN(asked.count, ASKED_AT_ONCE));
    lw_matrix across = lw_matrix_raw(&pool, LW_FLOAT64, room.columns, room.rows);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    if (job) lw_job_stage(job, "error bars", asked.count);
    for (int64_t first = 0; status == LW_OK && first < asked.count; first += ASKED_AT_ONCE) {
        lw_items some = lw_items_part(asked, first, ASKED_AT_ONCE);
        status = explain(posterior, some, lw_matrix_rows(across, 0, some.count),
                         lw_matrix_columns(room, 0, some.count), variance + first, err);
        if (status == LW_OK && !lw_job_advance(job, some.count)) status = lw_fail_cancelled(err);
    }
    lw_pool_free(&pool);
    return status;
}

/* y' (K + lambda I)^-1 y / n, which is |L' weights|^2 / n. */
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

lw_status lw_ridge_error_bars(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                              lw_items asked, lw_job *job, lw_matrix out, lw_error *err) {
    LW_TRY(lw_memory_check(lw_triangle_memory(known.count), "giving error bars",
                           "predict without them, or train on fewer samples", err));
    lw_pool pool = {0};
    lw_posterior posterior = {kernel, ridge->width, known};
    double *variance = LW_NEW(&pool, double, asked.count),
           *sums = LW_NEW(&pool, double, known.count);
    lw_status status = pool.failed ? lw_fail_memory(err)
                                   : lw_ridge_factor(kernel, known, ridge->width, ridge->lambda,
                                                     job, &pool, &posterior.factor, err);
    if (status == LW_OK) status = lw_posterior_variance(&posterior, asked, job, variance, err);
    for (int64_t j = 0; status == LW_OK && j < out.columns; j++) {
        double amplitude = amplitude_of(posterior.factor, ridge->weights, j, sums);
        for (int64_t i = 0; i < asked.count; i++)
            lw_matrix_set(out, i, j, sqrt(amplitude * (variance[i] + ridge->lambda)));
    }
    lw_pool_free(&pool);
    return status;
}
