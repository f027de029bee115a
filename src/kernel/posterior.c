#include "kernel/posterior.h"

#include <math.h>
#include <stdlib.h>

#include "core/error.h"
#include "linalg/lapack.h"

lw_status lw_posterior_factor(lw_matrix gram, double lambda, lw_error *err) {
    for (int64_t i = 0; i < gram.rows; i++)
        lw_matrix_set(gram, i, i, lw_matrix_get(gram, i, i) + lambda);
    if (lw_cholesky(gram)) return LW_OK;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the kernel matrix is singular at lambda = %g; raise --lambda", lambda);
}

void lw_posterior_variance(lw_matrix factor, lw_matrix cross, const double *own, double *variance) {
    lw_solve_lower(factor, cross);
    for (int64_t j = 0; j < cross.columns; j++) variance[j] = own ? own[j] : 1;
    for (int64_t i = 0; i < cross.rows; i++) {
        const double *row = lw_matrix_row(cross, i);
        for (int64_t j = 0; j < cross.columns; j++) variance[j] -= row[j] * row[j];
    }
    for (int64_t j = 0; j < cross.columns; j++) variance[j] = fmax(variance[j], 0);
}

/* y' (K + lambda I)^-1 y / n, which is |L' coefficients|^2 / n. */
lw_status lw_posterior_amplitude(lw_matrix factor, lw_matrix coefficients, int64_t target,
                                 double *amplitude, lw_error *err) {
    double *sums = calloc(factor.rows, sizeof *sums);
    if (!sums) return lw_fail_memory(err);
    for (int64_t i = 0; i < factor.rows; i++) {
        const double *row = lw_matrix_row(factor, i);
        double coefficient = lw_matrix_get(coefficients, i, target);
        for (int64_t j = 0; j <= i; j++) sums[j] += coefficient * row[j];
    }
    *amplitude = 0;
    for (int64_t j = 0; j < factor.rows; j++) *amplitude += sums[j] * sums[j] / (double)factor.rows;
    free(sums);
    return LW_OK;
}
