#include "kernel/ridge/ridge.h"

#include <math.h>

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/schur.h"

enum { ASKED_AT_ONCE = 1024, KNOWN_AT_ONCE = 8192 };

double lw_ridge_memory(int64_t items, int64_t features, int64_t targets) {
    double searched = (double)LW_MIN(items, LW_RIDGE_SEARCHED);
    return fmax(18 * searched * searched, lw_triangle_memory(items) + 8192.0 * (double)items) +
           8.0 * (double)items * (8.0 * (double)targets + 2.0 * (double)LW_MIN(features, 1024));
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

/* Replaces the centred targets in `columns` by their weights, unless it fails. A large system is
 * factored only on a spread of its items, which preconditions the rest (linalg/schur.h). */
static lw_status solve(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                       lw_job *job, lw_matrix columns, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t n = items.count, height = lw_triangle_height(n);
    /* Beside a costly kernel, the factorisation is the smaller part anyway. */
    int64_t iterations = kernel->precompute ? 0 : iterations_worth_trying(n, columns.columns);
    int64_t factored_strips = iterations ? n / height / 10 + 1 : 0;
    int64_t *positions = LW_NEW(&pool, int64_t, n), *reordered = LW_NEW(&pool, int64_t, n);
    lw_matrix weights = lw_matrix_new(&pool, LW_FLOAT64, n, columns.columns);
    if (pool.failed) return lw_fail_memory(err);
    spread_to_front(positions, n, factored_strips * height);
    for (int64_t i = 0; i < n; i++) reordered[i] = items.at[positions[i]];
    lw_items_gather(columns, (lw_items){positions, n}, weights);

    lw_triangle system;
    LW_TRY(fill_system(kernel, (lw_items){reordered, n}, width, lambda, job, &pool, &system, err));
    LW_TRY(explain_singular(lw_schur_solve(system, factored_strips, iterations, weights, job, err),
                            lambda, err));
    lw_items_scatter(weights, (lw_items){positions, n}, columns);
    return LW_OK;
}

int64_t lw_ridge_same_lambda(const lw_ridge *ridge, int64_t targets, int64_t first, int64_t *same) {
    int64_t count = 0;
    for (int64_t k = 0; k < targets; k++) {
        if (lw_ridge_lambda(ridge, k) != lw_ridge_lambda(ridge, first)) continue;
        if (k < first) return 0;
        same[count++] = k;
    }
    return count;
}

/* Solves for the listed targets, which share a lambda. `raised` gets the one that it took. */
static lw_status solve_targets(lw_ridge_kernel *kernel, const lw_ridge_request *request,
                               lw_items same, lw_job *job, const lw_ridge *ridge, double *raised,
                               lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix columns = lw_matrix_new(&pool, LW_FLOAT64, request->items.count, same.count);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < same.count; k++)
        lw_matrix_copy(lw_matrix_columns(columns, k, 1),
                       lw_matrix_columns(ridge->weights, same.at[k], 1));
    double lambda = lw_ridge_lambda(ridge, same.at[0]);
    lw_status status;
    /* What sufficed for the items of the search may not suffice for all. */
    while ((status = solve(kernel, request->items, ridge->width, lambda, job, columns, err)) ==
               LW_ERR_NUMERIC &&
           isnan(request->lambda) && lambda < 1)
        lambda *= 100;
    for (int64_t k = 0; k < same.count; k++) {
        lw_matrix_copy(lw_matrix_columns(ridge->weights, same.at[k], 1),
                       lw_matrix_columns(columns, k, 1));
        raised[same.at[k]] = lambda;
    }
    return status;
}

lw_status lw_ridge_solve(lw_ridge_kernel *kernel, const lw_ridge_request *request, lw_job *job,
                         lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    int64_t targets = request->targets.columns, *same = LW_NEW(pool, int64_t, targets);
    double *raised = LW_NEW(pool, double, targets);
    ridge->weights = lw_matrix_new(pool, LW_FLOAT64, request->items.count, targets);
    if (pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(ridge->weights, request->targets);
    ridge->means = lw_ridge_centre(ridge->weights, pool);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < targets; k++) {
        lw_items listed = {same, lw_ridge_same_lambda(ridge, targets, k, same)};
        if (listed.count) LW_TRY(solve_targets(kernel, request, listed, job, ridge, raised, err));
    }
    ridge->lambdas = raised;
    ridge->lambda = raised[0];
    return LW_OK;
}

lw_status lw_ridge_fit(lw_ridge_kernel *kernel, lw_ridge_request request, lw_job *job,
                       lw_pool *pool, lw_ridge *ridge, lw_error *err) {
    LW_TRY(lw_ridge_choose(kernel, &request, job, pool, ridge, err));
    return lw_ridge_solve(kernel, &request, job, pool, ridge, err);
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
