/* The Gaussian process with a prior variance of 1 for the standardised labels. Its variance is that
 * of the function, and depends on where the training rows lie, not on their labels. */
#include <math.h>

#include "base/error.h"
#include "kernel/ridge/posterior.h"
#include "linalg/blas.h"
#include "reliability/problem.h"

/* Leaving a row out needs only its diagonal entry of the inverse of K + lambda I. */
static lw_status leave_out(lw_problem *problem, lw_triangle factor, lw_matrix weights,
                           lw_error *err) {
    lw_queries *held = &problem->held;
    lw_matrix units = lw_matrix_new(&problem->pool, LW_FLOAT64, factor.size, held->x.rows);
    if (!units.data) return lw_fail_memory(err);
    for (int64_t i = 0; i < units.columns; i++) lw_matrix_set(units, held->own[i], i, 1);
    lw_triangle_forward(factor, units);
    for (int64_t i = 0; i < units.columns; i++) {
        int64_t row = held->own[i];
        double inverse = 0;
        for (int64_t k = row; k < units.rows; k++) inverse += pow(lw_matrix_get(units, k, i), 2);
        for (int64_t j = 0; j < weights.columns; j++) {
            double residual = lw_matrix_get(weights, row, j) / inverse;
            lw_matrix_set(held->mean, i, j, lw_matrix_get(problem->y, row, j) - residual);
            lw_matrix_set(held->variance, i, j, fmax(1 / inverse - problem->lambda, 0));
        }
    }
    return LW_OK;
}

typedef struct {
    double width;
    lw_matrix weights;
} expansion;

static lw_status predict_block(void *context, lw_queries *queries, int64_t first,
                               lw_matrix distances, lw_error *err) {
    const expansion *fitted = context;
    (void)err;
    lw_pairwise_kernel(distances, fitted->width, distances);
    lw_multiply(1, distances, LW_PLAIN, fitted->weights, LW_PLAIN, 0,
                lw_matrix_rows(queries->mean, first, distances.rows));
    return LW_OK;
}

lw_status lw_gaussian_process(lw_problem *problem, lw_error *err) {
    lw_pool *pool = &problem->pool;
    lw_queries *test = &problem->test;
    lw_ridge_rows rows = lw_ridge_over_rows(LW_SQUARED_EUCLIDEAN, problem->x);
    rows.more = test->x;
    lw_posterior posterior = {&rows.kernel, .known = lw_items_range(pool, 0, problem->x.rows)};
    lw_items asked = lw_items_range(pool, problem->x.rows, test->x.rows);
    lw_matrix weights = lw_matrix_new(pool, LW_FLOAT64, problem->y.rows, problem->y.columns);
    double *variance = LW_NEW(pool, double, asked.count);
    if (pool->failed) return lw_fail_memory(err);

    LW_TRY(lw_maximise_evidence(problem, err));
    posterior.width = 1 / problem->rate;
    LW_TRY(lw_ridge_factor(posterior.kernel, posterior.known, posterior.width, problem->lambda,
                           problem->job, pool, &posterior.factor, err));
    lw_matrix_copy(weights, problem->y);
    lw_triangle_solve(posterior.factor, weights);
    LW_TRY(leave_out(problem, posterior.factor, weights, err));
    expansion fitted = {posterior.width, weights};
    LW_TRY(lw_sweep(problem, test, "estimating", predict_block, &fitted, err));
    LW_TRY(lw_posterior_variance(&posterior, asked, problem->job, variance, err));
    for (int64_t i = 0; i < asked.count; i++)
        for (int64_t j = 0; j < weights.columns; j++)
            lw_matrix_set(test->variance, i, j, variance[i]);
    return LW_OK;
}
