#include "kernel/ridge/per_target.h"

#include <math.h>

#include "base/error.h"
#include "kernel/ridge/held_out.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

enum { PENALTIES = 13, CHUNK = 1024 };

typedef struct {
    lw_matrix vectors;     /* U', without the constant one */
    double *values;        /* S */
    lw_matrix projections; /* Y'U: a row for each target */
    int *steps;            /* the penalty at which each target is to be tried next */
    double *errors;        /* its least held-out error so far */

    lw_matrix root, scaled, weights; /* G = root' root; and for a chunk of targets, GY */
    int64_t *chunk;
} search;

static double penalty_at(int step) {
    return pow(10, (step - 4) / 2.0);
}

/* The error is |(I - H)y|² / tr(I - H)², and I - H has the eigenvalues λ / (s + λ). */
static void start_by_gcv(const search *s, lw_pool *pool) {
    int64_t count = s->vectors.rows;
    lw_matrix shrinks = lw_matrix_new(pool, LW_FLOAT64, PENALTIES, count),
              squares = lw_matrix_new(pool, LW_FLOAT64, 64, count),
              errors = lw_matrix_new(pool, LW_FLOAT64, 64, PENALTIES);
    if (pool->failed) return;
    for (int step = 0; step < PENALTIES; step++) {
        double *row = lw_matrix_row(shrinks, step), trace = 0;
        for (int64_t k = 0; k < count; k++) trace += row[k] = 1 / (s->values[k] + penalty_at(step));
        for (int64_t k = 0; k < count; k++) row[k] = pow(row[k] / trace, 2);
    }
    for (int64_t top = 0; top < s->projections.rows; top += squares.rows) {
        errors.rows = squares.rows = LW_MIN(squares.rows, s->projections.rows - top);
        for (int64_t j = 0; j < squares.rows; j++)
            for (int64_t k = 0; k < count; k++)
                lw_matrix_set(squares, j, k, pow(lw_matrix_get(s->projections, top + j, k), 2));
        lw_multiply(1, squares, LW_PLAIN, shrinks, LW_TRANSPOSED, 0, errors);
        for (int64_t j = 0; j < errors.rows; j++) {
            const double *error = lw_matrix_row(errors, j);
            for (int step = 1; step < PENALTIES; step++)
                if (error[step] < error[s->steps[top + j]]) s->steps[top + j] = step;
            s->errors[top + j] = INFINITY;
        }
    }
}

/* Holds out the targets of s->chunk at one penalty, and keeps those that gain. */
static lw_status try_chunk(const search *s, int64_t count, int step, const lw_partition *groups,
                           lw_matrix residuals, double *penalties, lw_error *err) {
    lw_matrix scaled = lw_matrix_rows(s->scaled, 0, count),
              tried = lw_matrix_columns(s->weights, 0, count);
    double errors[CHUNK] = {0}, penalty = penalty_at(step);
    for (int64_t j = 0; j < count; j++)
        for (int64_t k = 0; k < scaled.columns; k++)
            lw_matrix_set(scaled, j, k,
                          lw_matrix_get(s->projections, s->chunk[j], k) / (s->values[k] + penalty));
    lw_multiply(1, s->vectors, LW_TRANSPOSED, scaled, LW_TRANSPOSED, 0, tried);
    LW_TRY(lw_ridge_hold_out(s->root, false, groups, tried, NULL, err));
    for (int64_t i = 0; i < tried.rows; i++)
        for (int64_t j = 0; j < count; j++) errors[j] += pow(lw_matrix_get(tried, i, j), 2);
    for (int64_t i = 0; i < tried.rows; i++)
        for (int64_t j = 0; j < count; j++)
            if (errors[j] < s->errors[s->chunk[j]])
                lw_matrix_set(residuals, i, s->chunk[j], lw_matrix_get(tried, i, j));
    for (int64_t j = 0; j < count; j++) {
        int64_t target = s->chunk[j];
        if (errors[j] >= s->errors[target]) continue;
        s->errors[target] = errors[j];
        penalties[target] = penalty;
        s->steps[target] += groups->largest > 1;
    }
    return LW_OK;
}

/* Adding 2 to every entry makes the constant the leading eigenvector, which is then left out: the
 * limit of an intercept without a penalty. */
static lw_status decompose(lw_matrix kernel, lw_matrix y, search *s, lw_error *err) {
    for (int64_t i = 0; i < kernel.rows; i++)
        for (int64_t j = 0; j <= i; j++)
            lw_matrix_set(kernel, i, j, lw_matrix_get(kernel, i, j) + 2);
    LW_TRY(lw_eigen_dense(kernel, s->values, err));
    s->vectors = lw_matrix_rows(kernel, 1, kernel.rows - 1);
    for (int64_t k = 0; k < s->vectors.rows; k++) s->values[k] = fmax(s->values[k + 1], 0);
    for (int64_t left = 0; left < y.columns; left += CHUNK) {
        lw_matrix part = lw_matrix_columns(s->weights, 0, LW_MIN(CHUNK, y.columns - left));
        lw_matrix_copy(part, lw_matrix_columns(y, left, part.columns));
        lw_multiply(1, part, LW_TRANSPOSED, s->vectors, LW_TRANSPOSED, 0,
                    lw_matrix_rows(s->projections, left, part.columns));
    }
    return LW_OK;
}

lw_status lw_ridge_per_target(lw_matrix kernel, lw_matrix y, const lw_partition *groups,
                              lw_job *job, lw_matrix residuals, double *penalties, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t n = y.rows, chunk = LW_MIN(CHUNK, y.columns);
    search s = {.values = LW_NEW(&pool, double, n),
                .projections = lw_matrix_raw(&pool, kernel.type, y.columns, n - 1),
                .steps = LW_NEW(&pool, int, y.columns),
                .errors = LW_NEW(&pool, double, y.columns),
                .root = lw_matrix_raw(&pool, kernel.type, n - 1, n),
                .scaled = lw_matrix_raw(&pool, kernel.type, chunk, n - 1),
                .weights = lw_matrix_raw(&pool, kernel.type, n, chunk),
                .chunk = LW_NEW(&pool, int64_t, chunk)};
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(decompose(kernel, y, &s, err));
    start_by_gcv(&s, &pool);
    if (pool.failed) return lw_fail_memory(err);
    for (int step = 0; step < PENALTIES; step++) {
        for (int64_t next = 0, count, rooted = 0; next < y.columns;) {
            for (count = 0; next < y.columns && count < chunk; next++)
                if (s.steps[next] == step) s.chunk[count++] = next;
            for (; count > 0 && rooted < s.root.rows; rooted++) {
                double factor = 1 / sqrt(s.values[rooted] + penalty_at(step));
                for (int64_t i = 0; i < n; i++)
                    lw_matrix_set(s.root, rooted, i, factor * lw_matrix_get(s.vectors, rooted, i));
            }
            if (count > 0) LW_TRY(try_chunk(&s, count, step, groups, residuals, penalties, err));
            if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
        }
    }
    return LW_OK;
}
