#include "linalg/triangle.h"

#include <cblas.h>

#include "core/error.h"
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

static lw_matrix before_diagonal(lw_matrix strip) {
    return lw_matrix_columns(strip, 0, strip.columns - strip.rows);
}

static lw_matrix on_diagonal(lw_matrix strip) {
    return lw_matrix_columns(strip, strip.columns - strip.rows, strip.rows);
}

/* Finishes the block of `strip` that lies below the diagonal block of `above`. */
static void eliminate(lw_matrix strip, lw_matrix above) {
    lw_matrix left = before_diagonal(above), pivot = on_diagonal(above);
    lw_matrix block = lw_matrix_columns(strip, left.columns, pivot.columns);
    if (left.columns > 0)
        lw_multiply(-1, lw_matrix_columns(strip, 0, left.columns), LW_PLAIN, left, LW_TRANSPOSED, 1,
                    block);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, block.rows,
                block.columns, 1, pivot.data, pivot.stride, block.data, block.stride);
}

static int64_t work_until(int64_t rows) {
    return rows * rows * rows >> 20;
}

lw_status lw_triangle_cholesky(lw_triangle t, lw_job *job, lw_error *err) {
    for (int64_t i = 0; i < t.count; i++) {
        lw_matrix strip = t.strips[i];
        for (int64_t j = 0; j < i; j++) {
            eliminate(strip, t.strips[j]);
            if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
        }
        if (i > 0) lw_multiply_self(-1, before_diagonal(strip), LW_PLAIN, 1, on_diagonal(strip));
        if (!lw_cholesky(on_diagonal(strip)))
            return lw_fail(err, LW_ERR_NUMERIC, "the matrix is not positive definite");
        if (!lw_job_advance(job, work_until(strip.columns) - work_until(i * t.height)))
            return lw_fail_cancelled(err);
    }
    return LW_OK;
}

void lw_triangle_forward(lw_triangle factor, lw_matrix b) {
    for (int64_t i = 0; i < factor.count; i++) {
        lw_matrix strip = factor.strips[i], left = before_diagonal(strip);
        lw_matrix part = lw_matrix_rows(b, left.columns, strip.rows);
        if (i > 0)
            lw_multiply(-1, left, LW_PLAIN, lw_matrix_rows(b, 0, left.columns), LW_PLAIN, 1, part);
        lw_solve_lower(on_diagonal(strip), part);
    }
}

void lw_triangle_solve(lw_triangle factor, lw_matrix b) {
    lw_triangle_forward(factor, b);
    for (int64_t i = factor.count - 1; i >= 0; i--) {
        lw_matrix strip = factor.strips[i], left = before_diagonal(strip);
        lw_matrix part = lw_matrix_rows(b, left.columns, strip.rows);
        lw_solve_lower_transposed(on_diagonal(strip), part);
        lw_multiply(-1, left, LW_TRANSPOSED, part, LW_PLAIN, 1, lw_matrix_rows(b, 0, left.columns));
    }
}
