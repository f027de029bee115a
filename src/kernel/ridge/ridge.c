#include "kernel/ridge/ridge.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/schur.h"

enum { ASKED_AT_ONCE = 1024, KNOWN_AT_ONCE = 8192 };

double lw_ridge_memory(int64_t items, int64_t features, int64_t targets) {
    double searched = (double)LW_MIN(items, LW_RIDGE_SEARCHED);
    return fmax(18 * searched * searched, lw_triangle_memory(items) + 8192.0 * (double)items) +
           8.0 * (double)items * (3.0 * (double)targets + 2.0 * (double)LW_MIN(features, 1024));
}

/* K + lambda I. */
static lw_status fill_system(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                             lw_job *job, lw_pool *pool, lw_triangle *system, lw_error *err) {
    LW_TRY(lw_ridge_gram(kernel, items, width, lw_triangle_height(items.count), job,
                         "kernel matrix", pool, system, err));
    for (int64_t i = 0; i < items.count; i++) lw_triangle_row(*system, i)[i] += lambda;
    return LW_OK;
}

static lw_status explain_singular(lw_status status, double lambda, lw_error *err) {
    if (status != LW_ERR_NUMERIC) return status;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the kernel matrix is singular at lambda %g, as it is when inputs repeat; "
                   "raise --lambda, or leave it out to have it chosen",
                   lambda);
}

lw_status lw_ridge_factor(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                          lw_job *job, lw_pool *pool, lw_triangle *factor, lw_error *err) {
    LW_TRY(fill_system(kernel, items, width, lambda, job, pool, factor, err));
    return explain_singular(lw_triangle_cholesky(*factor, job, err), lambda, err);
}

/* Iterating repays only on a large system, and each target takes its own iterations. Threads speed
 * a factorisation up, while an iteration waits for memory. */
static int64_t iterations_worth_trying(int64_t items, int64_t targets) {
    int64_t iterations = items / 48 / targets / LW_MAX(lw_threads() / 2, 1);
    return items >= 16 * 1024 && iterations >= 200 ? iterations : 0;
}

/* Moves `count` evenly spaced positions to the front, and keeps the order of the others. */
static void spread_to_front(int64_t *positions, int64_t all, int64_t count) {
    for (int64_t i = 0, front = 0, back = count; i < all; i++)
        positions[front < count && i == front * all / count ? front++ : back++] = i;
}

/* Replaces the centred targets in ridge->weights by the weights, unless it fails. A large system is
 * factored only on a spread of its items, which preconditions the rest (linalg/schur.h). */
static lw_status solve(lw_ridge_kernel *kernel, lw_items items, lw_job *job, const lw_ridge *ridge,
                       lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t n = items.count, height = lw_triangle_height(n);
    /* Beside a costly kernel, the factorisation is the smaller part anyway. */
    int64_t iterations =
        kernel->precompute ? 0 : iterations_worth_trying(n, ridge->weights.columns);
    int64_t factored_strips = iterations ? n / height / 10 + 1 : 0;
    int64_t *positions = LW_NEW(&pool, int64_t, n), *reordered = LW_NEW(&pool, int64_t, n);
    lw_matrix weights = lw_matrix_new(&pool, LW_FLOAT64, n, ridge->weights.columns);
    if (pool.failed) return lw_fail_memory(err);
    spread_to_front(positions, n, factored_strips * height);
    for (int64_t i = 0; i < n; i++) reordered[i] = items.at[positions[i]];
    lw_items_gather(ridge->weights, (lw_items){positions, n}, weights);

    lw_triangle system;
    LW_TRY(fill_system(kernel, (lw_items){reordered, n}, ridge->width, ridge->lambda, job, &pool,
                       &system, err));
    LW_TRY(explain_singular(lw_schur_solve(system, factored_strips, iterations, weights, job, err),
                            ridge->lambda, err));
    lw_items_scatter(weights, (lw_items){positions, n}, ridge->weights);
    return LW_OK;
}

lw_status lw_ridge_fit(lw_ridge_kernel *kernel, lw_ridge_request request, lw_job *job,
                       lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    bool chosen = isnan(request.lambda);
    LW_TRY(lw_ridge_choose(kernel, &request, job, err));
    *ridge = (lw_ridge){request.width, request.lambda};
    ridge->weights = lw_matrix_new(pool, LW_FLOAT64, request.items.count, request.targets.columns);
    if (pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(ridge->weights, request.targets);
    ridge->means = lw_ridge_centre(ridge->weights, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (;;) {
        lw_status status = solve(kernel, request.items, job, ridge, err);
        /* What sufficed for the items of the search may not suffice for all. */
        if (status != LW_ERR_NUMERIC || !chosen || ridge->lambda >= 1) return status;
        ridge->lambda *= 100;
    }
}

lw_status lw_ridge_predict(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                           lw_items asked, lw_job *job, lw_matrix out, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix scratch = lw_matrix_raw(&pool, LW_FLOAT64, LW_MIN(asked.count, ASKED_AT_ONCE),
                                      LW_MIN(known.count, KNOWN_AT_ONCE));
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < asked.count; i++)
        lw_matrix_copy(lw_matrix_rows(out, i, 1), ridge->means);
    for (int64_t top = 0; top < asked.count; top += scratch.rows) {
        lw_items rows = lw_items_part(asked, top, scratch.rows);
        for (int64_t left = 0; left < known.count; left += scratch.columns) {
            lw_items columns = lw_items_part(known, left, scratch.columns);
            lw_matrix values = lw_matrix_block(scratch, 0, 0, rows.count, columns.count);
            LW_TRY(kernel->fill(kernel, ridge->width, rows, columns, values, err));
            lw_multiply(1, values, LW_PLAIN, lw_matrix_rows(ridge->weights, left, columns.count),
                        LW_PLAIN, 1, lw_matrix_rows(out, top, rows.count));
        }
        if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}
