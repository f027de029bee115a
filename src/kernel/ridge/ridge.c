#include "kernel/ridge/ridge.h"

#include <math.h>

#include "base/error.h"
#include "kernel/ridge/split.h"
#include "linalg/blas.h"
#include "linalg/schur.h"

enum { ASKED_AT_ONCE = 1024, KNOWN_AT_ONCE = 8192 };

double lw_ridge_memory(int64_t items, int64_t features, int64_t targets) {
    double searched = (double)LW_MIN(items, LW_RIDGE_SEARCHED);
    return fmax(18 * searched * searched, lw_triangle_memory(items) + 8192.0 * (double)items) +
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

static lw_status fill_system(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                             lw_job *job, lw_pool *pool, lw_triangle *system, lw_error *err) {
    *system = lw_triangle_new(pool, items.count, lw_triangle_height(items.count));
    if (pool->failed) return lw_fail_memory(err);
    if (job) lw_job_stage(job, "kernel matrix", (int64_t)(lw_triangle_memory(items.count) / 8));
    for (int64_t i = 0; i < system->count; i++) {
        lw_matrix strip = system->strips[i];
        LW_TRY(fill_strip(kernel, items, width, lambda, strip, err));
        if (!lw_job_advance(job, strip.rows * strip.columns)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

static lw_status explain(lw_status status, double lambda, lw_error *err) {
    if (status != LW_ERR_NUMERIC) return status;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the kernel matrix is singular at lambda %g, as it is when inputs repeat; "
                   "raise --lambda, or leave it out to have it chosen",
                   lambda);
}

lw_status lw_ridge_factor(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                          lw_job *job, lw_pool *pool, lw_triangle *factor, lw_error *err) {
    LW_TRY(fill_system(kernel, items, width, lambda, job, pool, factor, err));
    return explain(lw_triangle_cholesky(*factor, job, err), lambda, err);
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

static lw_status solve_in(lw_pool *pool, lw_ridge_kernel *kernel, lw_items items, lw_job *job,
                          const lw_ridge *ridge, lw_error *err) {
    int64_t n = items.count, height = lw_triangle_height(n);
    /* Beside a costly kernel, the factorisation is the smaller part anyway. */
    int64_t iterations = kernel->settle ? 0 : iterations_worth_trying(n, ridge->weights.columns);
    int64_t leading = iterations ? n / height / 10 + 1 : 0;
    int64_t *positions = LW_NEW(pool, int64_t, n), *reordered = LW_NEW(pool, int64_t, n);
    lw_matrix weights = lw_matrix_new(pool, LW_FLOAT64, n, ridge->weights.columns);
    if (pool->failed) return lw_fail_memory(err);
    spread_to_front(positions, n, leading * height);
    for (int64_t i = 0; i < n; i++) reordered[i] = items.at[positions[i]];
    lw_items_gather(ridge->weights, (lw_items){positions, n}, weights);

    lw_triangle system;
    LW_TRY(fill_system(kernel, (lw_items){reordered, n}, ridge->width, ridge->lambda, job, pool,
                       &system, err));
    LW_TRY(explain(lw_schur_solve(system, leading, iterations, weights, job, err), ridge->lambda,
                   err));
    for (int64_t i = 0; i < n; i++)
        lw_matrix_copy(lw_matrix_rows(ridge->weights, positions[i], 1),
                       lw_matrix_rows(weights, i, 1));
    return LW_OK;
}

static lw_status solve(lw_ridge_kernel *kernel, lw_items items, lw_job *job, const lw_ridge *ridge,
                       lw_error *err) {
    lw_pool pool = {0};
    lw_status status = solve_in(&pool, kernel, items, job, ridge, err);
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
