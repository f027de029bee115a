#include "linalg/triangle.h"

#include "base/error.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"

int64_t lw_triangle_height(int64_t size) {
    return size <= 6144 ? LW_MAX(size, 1) : 1024;
}

double lw_triangle_memory(int64_t size) {
    return 4.0 * (double)size * (double)(size + lw_triangle_height(size));
}

lw_triangle lw_triangle_new(lw_pool *pool, int64_t size, int64_t height) {
    lw_triangle t = {size, height, (size + height - 1) / height, NULL};
    t.strips = LW_NEW(pool, lw_matrix, t.count);
    for (int64_t i = 0; t.strips && i < t.count; i++) {
        int64_t end = LW_MIN((i + 1) * height, size);
        t.strips[i] = lw_matrix_raw(pool, LW_FLOAT64, end - i * height, end);
    }
    return t;
}

/* Finishes the block of `strip` that lies below the diagonal block of `above`. */
static void eliminate(lw_matrix strip, lw_matrix above) {
    lw_matrix left = lw_before_diagonal(above), pivot = lw_on_diagonal(above);
    lw_matrix block = lw_matrix_columns(strip, left.columns, pivot.columns);
    if (left.columns > 0)
        lw_multiply(-1, lw_matrix_columns(strip, 0, left.columns), LW_PLAIN, left, LW_TRANSPOSED, 1,
                    block);
    lw_solve_rows(pivot, block);
}

static int64_t work_until(int64_t rows) {
    return rows * rows * rows >> 20;
}

lw_status lw_triangle_eliminate(lw_triangle t, int64_t first, int64_t end, lw_job *job,
                                lw_error *err) {
    if (job)
        lw_job_stage(job, "factorising",
                     LW_MAX(work_until(t.size) - work_until(first * t.height), 1));
    for (int64_t i = first; i < t.count; i++) {
        lw_matrix strip = t.strips[i];
        for (int64_t j = first; j < LW_MIN(i, end); j++) {
            eliminate(strip, t.strips[j]);
            if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
        }
        if (i >= end) continue;
        if (i > 0)
            lw_multiply_self(-1, lw_before_diagonal(strip), LW_PLAIN, 1, lw_on_diagonal(strip));
        if (!lw_cholesky(lw_on_diagonal(strip)))
            return lw_fail(err, LW_ERR_NUMERIC, "the matrix is not positive definite");
        if (!lw_job_advance(job, work_until(strip.columns) - work_until(i * t.height)))
            return lw_fail_cancelled(err);
    }
    return LW_OK;
}

lw_status lw_triangle_cholesky(lw_triangle t, lw_job *job, lw_error *err) {
    return lw_triangle_eliminate(t, 0, t.count, job, err);
}

void lw_triangle_forward(lw_triangle factor, lw_matrix b) {
    for (int64_t i = 0; i < factor.count; i++) {
        lw_matrix strip = factor.strips[i], left = lw_before_diagonal(strip);
        lw_matrix part = lw_matrix_rows(b, left.columns, strip.rows);
        if (i > 0)
            lw_multiply(-1, left, LW_PLAIN, lw_matrix_rows(b, 0, left.columns), LW_PLAIN, 1, part);
        lw_solve_lower(lw_on_diagonal(strip), part);
    }
}

void lw_triangle_backward(lw_triangle factor, lw_matrix b) {
    for (int64_t i = factor.count - 1; i >= 0; i--) {
        lw_matrix strip = factor.strips[i], left = lw_before_diagonal(strip);
        lw_matrix part = lw_matrix_rows(b, left.columns, strip.rows);
        lw_solve_lower_transposed(lw_on_diagonal(strip), part);
        lw_multiply(-1, left, LW_TRANSPOSED, part, LW_PLAIN, 1, lw_matrix_rows(b, 0, left.columns));
    }
}

void lw_triangle_solve(lw_triangle factor, lw_matrix b) {
    lw_triangle_forward(factor, b);
    lw_triangle_backward(factor, b);
}
