#include "kernel/ridge.h"

#include <math.h>

#include "core/error.h"
#include "kernel/ridge_split.h"
#include "linalg/blas.h"

enum { ASKED_AT_ONCE = 1024, KNOWN_AT_ONCE = 8192, LARGEST_SEARCH = 6000 };

lw_items lw_items_range(lw_pool *pool, int64_t first, int64_t count) {
    int64_t *at = lw_pool_raw(pool, count, sizeof *at);
    for (int64_t i = 0; at && i < count; i++) at[i] = first + i;
    return (lw_items){at, count};
}

void lw_items_gather(lw_matrix from, lw_items items, lw_matrix to) {
    for (int64_t i = 0; i < items.count; i++)
        lw_matrix_copy(lw_matrix_rows(to, i, 1), lw_matrix_rows(from, items.at[i], 1));
}

double lw_ridge_memory(int64_t items, int64_t features, int64_t targets) {
    double searched = (double)LW_MIN(items, LARGEST_SEARCH);
    return fmax(16 * searched * searched, lw_triangle_memory(items)) +
           8.0 * (double)items * (3.0 * (double)targets + 2.0 * (double)LW_MIN(features, 1024));
}

static lw_status fill_strip(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                            lw_matrix strip, lw_error *err) {
    int64_t first = strip.columns - strip.rows;
    lw_items rows = lw_items_part(items, first, strip.rows);
    if (first > 0)
        LW_TRY(kernel->fill(kernel, width, rows, lw_items_part(items, 0, first),
                            lw_matrix_columns(strip, 0, first), err));
    LW_TRY(kernel->fill(kernel, width, rows, (lw_items){0},
                        lw_matrix_columns(strip, first, strip.rows), err));
    for (int64_t i = 0; i < strip.rows; i++)
        ((double *)lw_matrix_row(strip, i))[first + i] += lambda;
    return LW_OK;
}

lw_status lw_ridge_factor(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                          lw_job *job, lw_pool *pool, lw_triangle *factor, lw_error *err) {
    int64_t n = items.count;
    *factor = lw_triangle_new(pool, n, lw_triangle_height(n));
    if (pool->failed) return lw_fail_memory(err);
    if (job) lw_job_stage(job, "kernel matrix", (int64_t)(lw_triangle_memory(n) / 8));
    for (int64_t i = 0; i < factor->count; i++) {
        lw_matrix strip = factor->strips[i];
        LW_TRY(fill_strip(kernel, items, width, lambda, strip, err));
        if (!lw_job_advance(job, strip.rows * strip.columns)) return lw_fail_cancelled(err);
    }
    if (job) lw_job_stage(job, "solving", LW_MAX(n * n * n >> 20, 1));
    lw_status status = lw_triangle_cholesky(*factor, job, err);
    if (status != LW_ERR_NUMERIC) return status;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the kernel matrix is singular at lambda %g, as it is when inputs repeat; "
                   "raise --lambda, or leave it out to have it chosen",
                   lambda);
}

static lw_status solve(lw_ridge_kernel *kernel, lw_items items, lw_job *job, const lw_ridge *ridge,
                       lw_error *err) {
    lw_pool pool = {0};
    lw_triangle factor;
    lw_status status =
        lw_ridge_factor(kernel, items, ridge->width, ridge->lambda, job, &pool, &factor, err);
    if (status == LW_OK) lw_triangle_solve(factor, ridge->weights);
    lw_pool_free(&pool);
    return status;
}

lw_status lw_ridge_fit(lw_ridge_kernel *kernel, lw_ridge_problem problem, lw_job *job,
                       lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    bool chosen = isnan(problem.lambda);
    LW_TRY(lw_ridge_choose(kernel, &problem, job, err));
    *ridge = (lw_ridge){problem.width, problem.lambda};
    ridge->means = lw_matrix_new(pool, LW_FLOAT64, 1, problem.targets.columns);
    ridge->weights = lw_matrix_new(pool, LW_FLOAT64, problem.items.count, problem.targets.columns);
    if (pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(ridge->weights, problem.targets);
    lw_ridge_centre(ridge->weights, ridge->means);
    for (;;) {
        lw_status status = solve(kernel, problem.items, job, ridge, err);
        /* What sufficed for the items of the search may not suffice for all. */
        if (status != LW_ERR_NUMERIC || !chosen || ridge->lambda >= 1) return status;
        ridge->lambda *= 100;
    }
}

static lw_status predict_some(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                              lw_items asked, lw_matrix room, lw_matrix out, lw_error *err) {
    for (int64_t i = 0; i < asked.count; i++)
        lw_matrix_copy(lw_matrix_rows(out, i, 1), ridge->means);
    for (int64_t first = 0; first < known.count; first += room.columns) {
        lw_items some = lw_items_part(known, first, room.columns);
        lw_matrix values = lw_matrix_block(room, 0, 0, asked.count, some.count);
        LW_TRY(kernel->fill(kernel, ridge->width, asked, some, values, err));
        lw_multiply(1, values, LW_PLAIN, lw_matrix_rows(ridge->weights, first, some.count),
                    LW_PLAIN, 1, out);
    }
    return LW_OK;
}

lw_status lw_ridge_predict(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                           lw_items asked, lw_job *job, lw_matrix out, lw_error *err) {
    lw_pool pool = {0};
    lw_matrix room = lw_matrix_raw(&pool, LW_FLOAT64, LW_MIN(asked.count, ASKED_AT_ONCE),
                                   LW_MIN(known.count, KNOWN_AT_ONCE));
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    for (int64_t first = 0; status == LW_OK && first < asked.count; first += room.rows) {
        lw_items some = lw_items_part(asked, first, room.rows);
        status = predict_some(kernel, ridge, known, some, room,
                              lw_matrix_rows(out, first, some.count), err);
        if (status == LW_OK && !lw_job_advance(job, 0)) status = lw_fail_cancelled(err);
    }
    lw_pool_free(&pool);
    return status;
}
